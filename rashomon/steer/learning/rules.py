"""What a lesson's id and text may be."""

from __future__ import annotations

from rashomon.digests import to_bytes
from rashomon.steer import wording

LONGEST_TEXT = 2048
# What is left of a note's size once its own words and the longest id are in.
LONGEST_SENT = 1024
_LONGEST_ID = 64
_ID_START = "abcdefghijklmnopqrstuvwxyz0123456789"
_KEY_STARTS = ("sk-", "sk_live_", "sk_test_", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "akia")
_SHORTEST_KEY = 20
_HOST_ENDS = frozenset("com org net edu gov io ai co cloud biz xyz us uk de fr eu ru cn jp internal corp lan".split())
# `Dockerfile.dev` and `settings.local` are files, so these endings make a host only of three labels or more.
_DOUBTFUL_ENDS = frozenset("dev app local info example".split())
_BETWEEN_WORDS = dict.fromkeys(map(ord, "@:,;=()[]{}<>'\"`?!"), " ")


def row_fault(row: object) -> str:
    """Why this row of a lessons file cannot be imported, or ""."""
    if not isinstance(row, dict):
        return 'it is not an object with "id" and "text"'
    id, text = row.get("id"), row.get("text")
    if not isinstance(id, str) or not 0 < len(id) <= _LONGEST_ID or id[0] not in _ID_START or not _is_id(id):
        return f'its "id" is not 1 to {_LONGEST_ID} of a-z, 0-9 and ._:@-, starting with a letter or digit'
    if not isinstance(text, str) or not text.strip():
        return 'it has no "text"'
    return f'its "text" is over {LONGEST_TEXT:,} bytes' if len(to_bytes(text)) > LONGEST_TEXT else ""


def approval_fault(text: str) -> str:
    """Why this text cannot be sent to the agent, or ""."""
    if len(to_bytes(text)) > LONGEST_SENT:
        return f"its text is over {LONGEST_SENT:,} bytes, which is more than a note holds"
    if names_host(text):
        return "its text names a host"
    if holds_secret(text):
        return "its text holds a word shaped like a secret"
    if wording.quote(text, LONGEST_SENT) != f"'{text}'":
        return (
            "its text is not one plain line: a note cannot carry <, >, backticks, quotes, backslashes, "
            "symbols beyond ASCII or the word system-reminder"
        )
    return ""


def holds_secret(text: str) -> bool:
    words = text.lower().translate(_BETWEEN_WORDS).split()
    return wording.holds_token(text) or any(len(w) >= _SHORTEST_KEY and w.startswith(_KEY_STARTS) for w in words)


def names_host(text: str) -> bool:
    words = text.lower().translate(_BETWEEN_WORDS).split()
    return "://" in text or any(_is_host(word.partition("/")[0].rstrip(".").split(".")) for word in words)


def _is_id(id: str) -> bool:
    return all(char in _ID_START or char in "._:@-" for char in id)


def _is_host(labels: list[str]) -> bool:
    if len(labels) < 2 or not all(label.replace("-", "").isalnum() for label in labels):
        return False
    is_address = len(labels) == 4 and all(label.isdigit() for label in labels)
    return is_address or labels[-1] in _HOST_ENDS or (len(labels) > 2 and labels[-1] in _DOUBTFUL_ENDS)
