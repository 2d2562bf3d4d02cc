"""The names that a step uses, told by their form: paths, URLs, emails, identifiers, hashes, UUIDs and versions."""

from __future__ import annotations

from rashomon.guard.words import is_plain, is_version, split_urls, trimmed, words_of

_HEX = "0123456789abcdefABCDEF"
_QUOTES = "\"'“”‘’"
# `src/utils` is a path, where `pass/fail` and `total/count` are not.
_FOLDERS = frozenset(
    """
    . .. ~ api app apps assets bin cmd components config crates dist doc docs examples internal lib modules packages
    pages pkg public scripts spec src static test tests tools utils vendor
    """.split()
)


def names_in(text: str) -> list[str]:
    urls, rest = split_urls(text)
    for mark in _QUOTES:
        rest = rest.replace(mark, "`")
    quoted = set(rest.split("`")[1:-1])
    return list(dict.fromkeys([*urls, *(name for word in words_of(rest) for name in _names_of(word, word in quoted))]))


def _names_of(word: str, quoted: bool = False) -> list[str]:
    """A word that is no name may still join some, as `total_due/count` does."""
    if is_plain(word) or word != trimmed(word):
        return []
    for mark, fits in (("@", _is_email), ("/", _is_path), (".", _is_dotted), ("-", _is_hyphenated)):
        if mark in word:
            if fits(word) or (quoted and mark in "/." and _is_quoted_file(word)):
                return [word]
            return [name for piece in word.split(mark) for name in _names_of(piece)]
    return [word] if _is_hash(word) or _is_identifier(word) else []


def _is_email(word: str) -> bool:
    user, _, host = word.rpartition("@")
    return bool(user) and "/" not in word and "." in host and host.rpartition(".")[2].isalpha()


def _is_path(word: str) -> bool:
    pieces = word.split("/")
    if "//" in word or not any(c.isalpha() for c in word):
        return False
    anchored = (not pieces[0] and len(pieces) > 2) or pieces[0] in _FOLDERS or pieces[0].startswith(".")
    return anchored or _is_dotted(pieces[-1]) or (not pieces[-1] and len(pieces) > 2)


def _is_quoted_file(word: str) -> bool:
    """Quotes tell that `.env` or `shop/cart` is a name."""
    return "//" not in word and ("/" in word or word.startswith(".")) and word.lstrip("./")[:1].isalpha()


def _is_dotted(word: str) -> bool:
    """A file's name, a dotted identifier or a version; not `e.g` or `0.25s`."""
    pieces = word.removeprefix(".").split(".")
    if is_version(word) or ("-" in word and word[0].isalpha() and is_version(word.rpartition("-")[2], 2)):
        return True
    if len(pieces) < 2 or not all(pieces) or all(len(piece) == 1 for piece in pieces):
        return False
    return pieces[-1][0].isalpha() or pieces[-1][0] == "_"


def _is_hyphenated(word: str) -> bool:
    """A UUID or an id such as `CVE-2024-3094`; not `well-known` or `size-1`."""
    pieces = word.split("-")
    if [len(piece) for piece in pieces] == [8, 4, 4, 4, 12] and not word.strip(_HEX + "-"):
        return True
    return word[0].isalpha() and len(pieces[0]) > 1 and len(pieces[-1]) > 1 and any(c.isdigit() for c in word)


def _is_hash(word: str) -> bool:
    return len(word) >= 7 and not word.strip(_HEX) and (not word.isalpha() or len(word) >= 32)


def _is_identifier(word: str) -> bool:
    if word[0].isdigit() or not word.replace("_", "").isalnum():
        return False
    return not word.isalpha() or any(a.islower() and b.isupper() for a, b in zip(word, word[1:]))
