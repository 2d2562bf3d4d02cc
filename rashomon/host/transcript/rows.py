"""What a transcript's rows mean."""

from __future__ import annotations

from datetime import datetime, timezone
from typing import Any

from rashomon.host.recent import blocks_of, text_of
from rashomon.host.tools import text, whole_number
from rashomon.host.transcript.lines import Row

# The model of a row that the client wrote itself, such as an error's text.
SYNTHETIC = "<synthetic>"
PROMPT, COMMAND, NOTIFICATION, INTERRUPT, ASIDE = "prompt", "command", "notification", "interrupt", "aside"
_OPENINGS = {
    INTERRUPT: ("[Request interrupted by user",),
    NOTIFICATION: ("<task-notification>",),
    COMMAND: ("<command-name>", "<command-message>", "<bash-input>"),
    ASIDE: ("<local-command-", "<bash-stdout>", "<bash-stderr>", "<user-prompt-submit-hook>"),
}
_LONGEST_ID = 200
_LAST_SECOND = 253_402_000_000


def voice_of(row: Row) -> str:
    """Who speaks in a `user` row that holds no tool result. Only PROMPT is a person's prompt."""
    words = text_of(row.get("message")).lstrip()
    voice = next((voice for voice, openings in _OPENINGS.items() if words.startswith(openings)), PROMPT)
    by_client = row.get("isMeta") or row.get("isCompactSummary") or row.get("isVisibleInTranscriptOnly")
    return ASIDE if by_client and voice != NOTIFICATION else voice


def turn_of(row: Row) -> str:
    """The turn that a `user` row begins or belongs to, or "" when it does not say. Old versions have no prompt id."""
    if named := name(row, "promptId"):
        return named
    begins = not blocks_of(row, "tool_result") and voice_of(row) in (PROMPT, COMMAND, NOTIFICATION)
    return name(row, "uuid", "timestamp") if begins else ""


def nested(row: Row) -> Row | None:
    """The subagent's row inside a `progress` row of an old version."""
    data = row.get("data")
    inner = data.get("message") if isinstance(data, dict) else None
    if not isinstance(inner, dict):
        return None
    agent = name(data, "agentId") or name(row, "parentToolUseID")
    return {"cwd": row.get("cwd"), "timestamp": row.get("timestamp"), **inner, "isSidechain": True, "agentId": agent}


def compaction_of(row: Row) -> Row | None:
    if row.get("subtype") != "compact_boundary" or row.get("isSidechain"):
        return None
    facts = row.get("compactMetadata")
    tokens = whole_number(facts.get("preTokens")) if isinstance(facts, dict) else None
    return {"at": time_of(row), "trigger": name(facts, "trigger"), "pre_tokens": tokens}


def name(source: Any, *keys: str) -> str:
    return text(source, *keys)[:_LONGEST_ID]


def time_of(row: Row) -> int:
    """Milliseconds of Unix time, or 0."""
    try:
        moment = datetime.fromisoformat(row["timestamp"].replace("Z", "+00:00"))
        seconds = (moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)).timestamp()
    except (KeyError, AttributeError, ValueError):
        return 0
    return round(seconds * 1000) if 0 < seconds < _LAST_SECOND else 0
