"""A quick pass over a transcript that parses almost none of it.

A quote inside a JSON string is escaped, so `"role":"user"` in a line is structure and never someone's text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from rashomon.host.recent import blocks_of, text_of
from rashomon.host.transcript import rows
from rashomon.host.transcript.lines import Row, Tally, parse, read_lines

# The client writes a row's kind before its content.
HEAD = 700
_ROLE = re.compile(rb'"role": ?"(?:(assistant)"|user", ?"content": ?\[\{"(?:tool_use_id|type": ?"tool_result)")')


def skim(path: str, turn: str = "", last: int = 0) -> Iterator[tuple[str, bytes, Row | None]]:
    """The turn and the line of each row of the model's; for a prompt or a compaction also the parsed row."""
    tally, find_role = Tally(), _ROLE.search
    for line in read_lines(path, tally, last):
        role = find_role(line, 0, HEAD)
        if role:
            if role.lastindex:
                yield turn, line, None
            elif not turn and b'"promptId"' in line:  # The pass began in mid-turn.
                turn = rows.turn_of(parse(line, tally) or {})
        elif b'"role"' in line or b'"compact_boundary"' in line:
            row = parse(line, tally) or {}
            if row.get("type") in ("assistant", "progress"):
                yield turn, line, None
            elif row.get("type") in ("user", "system"):
                if row["type"] == "user" and (not row.get("isSidechain") or "promptId" in row):
                    turn = rows.turn_of(row) or turn
                yield turn, line, row


def closing_messages(transcript_path: str, last: int = 0) -> dict[str, str]:
    """The agent's last text in each turn, by turn id. With `last`, only that many bytes at the end are read."""
    messages: dict[str, str] = {}
    current, lines = "", list[bytes]()
    for turn, line, row in skim(transcript_path, last=last):
        if turn != current or len(lines) > 64:
            _note_last_text(messages, current, lines)
            current, lines = turn, []
        if row is None and b'"text"' in line:
            lines.append(line)
    _note_last_text(messages, current, lines)
    return messages


def _note_last_text(messages: dict[str, str], turn: str, lines: list[bytes]) -> None:
    for line in reversed(lines):
        row = parse(line, Tally()) or {}
        is_own = row.get("type") == "assistant" and not row.get("isSidechain") and blocks_of(row, "text")
        if is_own and row["message"].get("model") != rows.SYNTHETIC and (words := text_of(row["message"])).strip():
            messages[turn] = words
            return
