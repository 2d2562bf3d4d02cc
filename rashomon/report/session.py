"""The model of a session: plain data made from its records, which every view renders. docs/reports.md lists its fields.

Any record may be missing, because `forget` empties some and a journal can be damaged.
"""

from __future__ import annotations

from collections import Counter

from rashomon import model
from rashomon.report import turns
from rashomon.report.marks import Marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from rashomon.model import Record

    Session = dict[str, Any]

_NEVER_RAN = ("", model.REFUSED, model.UNKNOWN)
_NOTE_FIELDS = ("id", "at", "pattern", "level", "delivery", "suppressed_by", "text")


def build_session(records: Iterable[Record], faults: Sequence[str] = ()) -> Session:
    """`faults` are the journal's broken links."""
    reader = _Reader()
    for record in records:
        try:
            reader.take(record)
        except (KeyError, TypeError, ValueError, AttributeError):
            reader.take({"type": "gap", "at": reader.at, "reason": "damaged", "detail": "a record could not be read"})
    reader.finish()
    calls = list(reader.calls.values())
    turns.mark_outlived_passes(reader.turns)
    _doubt_verdicts(reader, bool(faults))
    return {
        **{name: reader.context.get(name, "") for name in ("session", "project", "transcript", "version")},
        "began": reader.began,
        "ended": reader.at,
        "tool_calls": len(calls),
        "turns": reader.turns,
        "subagents": _subagents(calls, reader.agent_types),
        "failed_calls": [call for call in calls if call["ended"] == model.FAILED],
        "runs": _run_counts(reader.turns),
        "hosts": _hosts(calls),
        "notes": reader.notes,
        "holds": reader.holds,
        "gaps": reader.gaps,
        "faults": list(faults),
        "calls": calls,
    }


class _Reader:
    """Takes the records in order. `turn` gathers what has happened since the last Stop."""

    def __init__(self) -> None:
        self.context: Record = {}
        self.began = self.at = 0
        self.calls: dict[str, Record] = {}
        self.agent_types: dict[str, str] = {}
        self.turns: list[Record] = []
        self.notes: list[Record] = []
        self.holds: list[Record] = []
        self.gaps: list[Record] = []
        self.turn = turns.begin()
        self.marks = Marks()

    def take(self, record: Record) -> None:
        self.at = int(record["at"]) or self.at
        self.began = self.began or self.at
        taker = _TAKERS.get(record["type"])
        if taker:
            taker(self, record)

    def finish(self) -> None:
        self.turn["marks"] = self.marks.drain()
        turns.leave_open(self.turns, self.turn, self.at)

    def session(self, record: Record) -> None:
        self.context = record

    def prompt(self, record: Record) -> None:
        self.turn["prompts"].append(record["turn"])
        self.turn["began"] = self.turn["began"] or self.at

    def agent(self, record: Record) -> None:
        if "agent" in record and "agent_type" in record:
            self.agent_types[record["agent"]] = record["agent_type"]

    def call(self, record: Record) -> None:
        call = self.calls[record["id"]] = {
            "n": len(self.calls) + 1,
            "id": record["id"],
            "at": self.at,
            "agent": record.get("agent", ""),
            "tool": record.get("tool", ""),
            "ended": "",
        }
        if "arguments" in record:
            call["program"] = record.get("program", "")
        elif "path" in record:
            call["path"] = record["path"]
        if "hosts" in record:
            call["hosts"] = record["hosts"]
        self.turn["calls"] += 1
        if call["agent"]:
            self.agent(record)
        if "runs" in record:
            self.marks.plan(call, record["runs"])

    def result(self, record: Record) -> None:
        if record["id"] not in self.calls:
            self.call({"id": record["id"]})
        call = self.calls[record["id"]]
        call["ended"] = record["ended"]
        if "exit" in record:
            call["exit"] = record["exit"]
        if "ms" in record:
            call["ms"] = record["ms"]
        self.marks.end(call, record)

    def disk(self, record: Record) -> None:
        self.marks.see(record, self.calls)

    def stop(self, record: Record) -> None:
        self.context.setdefault("session", record.get("session", ""))
        self.turn["marks"] = self.marks.drain()
        turns.close(self.turns, self.turn, record)
        self.turn = turns.begin()

    def note(self, record: Record) -> None:
        self.notes.append({name: record.get(name, "") for name in _NOTE_FIELDS})

    def hold(self, record: Record) -> None:
        held = {name: record.get(name, "") for name in ("at", "rule", "event")}
        self.holds.append({**held, "report_only": bool(record.get("report_only"))})

    def gap(self, record: Record) -> None:
        self.gaps.append({"at": self.at, "reason": record["reason"], "detail": record.get("detail", "")})
        # The record that `forget` appends tells of lines elsewhere, each of which stands as a gap of its own.
        if not record.get("between_turns") and "emptied" not in record:
            self.marks.gap(self.at, record["reason"])


_TAKERS = {
    "session": _Reader.session,
    model.PROMPT: _Reader.prompt,
    model.AGENT_START: _Reader.agent,
    model.CALL: _Reader.call,
    model.RESULT: _Reader.result,
    model.TASK_END: _Reader.result,
    "disk": _Reader.disk,
    model.STOP: _Reader.stop,
    "note": _Reader.note,
    "hold": _Reader.hold,
    "gap": _Reader.gap,
}


def _doubt_verdicts(reader: _Reader, broken: bool) -> None:
    reasons = {gap["reason"] for gap in reader.gaps}
    for turn in reader.turns:
        passes = [check.get("call") for check in turn["checks"] if check["outcome"] == "pass" and check["fresh"]]
        if broken or "damaged" in reasons:
            turns.doubt(turn, "the journal is damaged")
        elif "emptied" in reasons and not all(call in reader.calls for call in passes):
            turns.doubt(turn, "the record of its check was forgotten")


def _subagents(calls: list[Record], types: dict[str, str]) -> list[Record]:
    made: dict[str, list[Record]] = {agent: [] for agent in types}
    for call in calls:
        if call["agent"]:
            made.setdefault(call["agent"], []).append(call)
    return [
        {
            "agent": agent,
            "type": types.get(agent, ""),
            "declarations": len(own),
            "executions": sum(call["ended"] not in _NEVER_RAN for call in own),
            "shell_calls": dict(Counter(call["tool"] for call in own if "program" in call)),
        }
        for agent, own in made.items()
    ]


def _run_counts(all_turns: list[Record]) -> dict[str, dict[str, int]]:
    """For each kind of check, how many runs had each outcome."""
    counts: dict[str, Counter[str]] = {"test": Counter()}
    for turn in all_turns:
        for mark in turn["marks"]:
            if mark["mark"] == "check" and "ended_later" not in mark:
                counts.setdefault(mark["kind"], Counter())[mark["outcome"]] += 1
    return {kind: dict(outcomes) for kind, outcomes in counts.items()}


def _hosts(calls: list[Record]) -> list[Record]:
    named = Counter(host for call in calls if "hosts" in call for host in call["hosts"])
    return [{"host": host, "calls": number} for host, number in named.most_common()]
