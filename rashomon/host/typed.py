"""What the person typed before a session's last compaction."""

from __future__ import annotations

from rashomon.host.recent import blocks_of, text_of
from rashomon.host.tools import text
from rashomon.host.transcript import rows
from rashomon.host.transcript.lines import Row, Tally, parse, read_lines

LARGEST = 256 << 20
_MOST_PROMPTS = 2000
_LONGEST_PROMPT = 16 << 10
_MARKS = (b'"user"', b"compact_boundary", b"queued_command")
_OTHER_ROWS = (b'"tool_use_id"', b'"api-request-blob"')


def before_compaction(transcript: str) -> tuple[str, list[str]]:
    """The id of the last boundary in the transcript, and the prompts before the compaction, oldest first.

    The host runs its hook before it writes the new boundary. So one that the agent has spoken after is an older one.
    """
    tally, boundary, before = Tally(), "", None
    prompts: list[str] = []
    for line in read_lines(transcript, tally):
        if tally.bytes > LARGEST:
            return "", []
        wanted = any(mark in line for mark in _MARKS) and not any(mark in line for mark in _OTHER_ROWS)
        row = parse(line, tally) if wanted or before is not None else None
        if not row or row.get("isSidechain"):
            continue
        if rows.compaction_of(row):
            boundary, before = rows.name(row, "uuid", "timestamp"), len(prompts)
        elif row.get("type") == "assistant":
            before = None
        elif words := _typed(row):
            prompts.append(words[:_LONGEST_PROMPT])
    return boundary, prompts[:before][-_MOST_PROMPTS:]


def _typed(row: Row) -> str:
    """Not what a tool, a hook, a schedule, another agent or the client itself put there."""
    attachment = row.get("attachment")
    if isinstance(attachment, dict) and attachment.get("type") == "queued_command":
        # Typed while the agent worked.
        if attachment.get("commandMode", "prompt") != "prompt":
            return ""
        row = {**row, **attachment, "type": "user", "message": {"content": attachment.get("prompt")}}
    by_person = (text(row.get("origin"), "kind") or text(row, "origin")) in ("", "human", "user")
    if row.get("type") != "user" or not by_person or blocks_of(row, "tool_result") or rows.voice_of(row) != rows.PROMPT:
        return ""
    return text_of(row.get("message"))
