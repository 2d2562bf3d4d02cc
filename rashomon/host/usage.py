"""The tokens and cost of one session, read quickly from its transcript."""

from __future__ import annotations

import json
import re
from bisect import bisect_right

from rashomon import jsonio
from rashomon.host.ledger import Charge, Ledger, Usage, charges_of
from rashomon.host.prices import Prices
from rashomon.host.tools import text
from rashomon.host.transcript import rows
from rashomon.host.transcript.find import Transcript, agent_files
from rashomon.host.transcript.lines import Row, Tally, parse
from rashomon.host.transcript.skim import HEAD, skim

_USAGE = b'"usage"'
_read_object = json.JSONDecoder().raw_decode
_MODEL_FIRST = re.compile(rb'"message": ?\{"model": ?"(?P<model>[^"\\]+)", ?"id": ?"(?P<id>[^"\\]+)"')
_ID_FIRST = re.compile(rb'"message": ?\{"id": ?"(?P<id>[^"\\]+)",[^{]*?"model": ?"(?P<model>[^"\\]+)"')


def read_usage(transcript_path: str, prices: Prices | None = None) -> Usage:
    """Subagents are included. A transcript that is gone has no responses."""
    ledger = Ledger(prices)
    prompts: list[tuple[int, str]] = []
    for path in (transcript_path, *agent_files(transcript_path)):
        is_main = path == transcript_path
        # A subagent of an old version names no turn, so it belongs to the one that it began in.
        place = 0 if is_main else bisect_right(prompts, (Transcript(path, {}).began + 1, ""))
        for turn, line, row in skim(path, prompts[place - 1][1] if place else ""):
            if row is None:
                start = line.rfind(_USAGE)
                if start >= 0:
                    ledger.add(turn, *_response_in(line, start + len(_USAGE)))
            elif is_main and (compaction := rows.compaction_of(row)):
                if compaction not in ledger.usage.compactions[-100:]:
                    ledger.usage.compactions.append(compaction)
            elif is_main:
                prompts.append((rows.time_of(row), turn))
    return ledger.close()


def _response_in(line: bytes, usage_at: int) -> tuple[str, list[Charge]]:
    """Of a line that is laid out as the client's are, only the usage is parsed."""
    head = _MODEL_FIRST.search(line, 0, HEAD) or _ID_FIRST.search(line, 0, HEAD)
    if head and line.endswith((b"}\n", b"}\r\n")):
        try:
            usage = _read_object(line[usage_at:].lstrip(b": ").decode())[0]
            if isinstance(usage, dict):
                return head["id"].decode(), charges_of(head["model"].decode(), usage)
        except (ValueError, RecursionError):
            pass
    row = parse(line, Tally()) or {}
    return response_of(rows.nested(row) or row)


def response_of(row: Row) -> tuple[str, list[Charge]]:
    """The id of the response that an `assistant` row is part of, and what that was charged."""
    message = row.get("message")
    if not isinstance(message, dict):
        return "", []
    id = text(message, "id") or text(row, "requestId", "uuid") or jsonio.dumps(row)
    return id, charges_of(text(message, "model"), message.get("usage"))
