"""The turns of a session's model, and how far a recorded verdict can be believed."""

from __future__ import annotations

from rashomon.report.marks import CHANGES, settle_freshness
from rashomon.verdict.line import NOT_VERIFIED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Record

# Besides the four verdicts: a turn that has calls and no Stop yet.
OPEN = "open"
_JUDGED = ("turn", "verdict", "claims", "edited", "edited_count", "checks", "cautions", "unbacked", "line")


def begin() -> Record:
    return {"prompts": [], "began": 0, "calls": 0, "marks": []}


def close(turns: list[Record], turn: Record, stop: Record) -> None:
    """End a turn with its `stop` record. A Stop under the same id, or after an aborted one, continues the last turn."""
    turn.update({name: stop[name] for name in _JUDGED}, ended=stop["at"], aborted=bool(stop.get("aborted")))
    turn["began"] = turn["began"] or stop.get("began", stop["at"])
    if turns and (turns[-1]["aborted"] or turns[-1]["turn"] == turn["turn"]):
        earlier = turns.pop()
        turn.update(
            {name: earlier[name] + turn[name] for name in ("prompts", "calls", "marks")}, began=earlier["began"]
        )
    _add(turns, turn)
    if any(mark["mark"] == "gap" for mark in turn["marks"]):
        doubt(turn, "part of this turn's record is missing")


def leave_open(turns: list[Record], turn: Record, at: int) -> None:
    edited = list(dict.fromkeys(mark["path"] for mark in turn["marks"] if mark["mark"] == "edit" and mark["path"]))
    turn.update(turn=turn["prompts"][-1] if turn["prompts"] else "", verdict=OPEN, ended=at, aborted=False)
    turn.update(claims={}, edited=edited, edited_count=len(edited), checks=[], cautions=[], unbacked="", line="")
    _add(turns, turn)


def _add(turns: list[Record], turn: Record) -> None:
    settle_freshness(turn["marks"], turn["checks"])
    turn.update(n=len(turns) + 1, account=None)
    turns.append(turn)


def mark_outlived_passes(turns: list[Record]) -> None:
    """A pass that held at its own turn's end is stale too, once a later turn changes files and runs nothing."""
    passes: list[Record] = []
    for turn in turns:
        checks = [mark for mark in turn["marks"] if mark.get("kind") in ("test", "build")]
        if checks:
            passes = [check for check in checks if check["outcome"] == "pass" and check["fresh"]]
        elif turn["verdict"] in ("unverified", OPEN):
            changed = {mark["tree"]: mark["path"] for mark in reversed(turn["marks"]) if mark["mark"] in CHANGES}
            for check in passes:
                if check["tree"] in changed and "stale_by" not in check:
                    check.update(stale_by=changed[check["tree"]], stale_in=turn["n"])


def doubt(turn: Record, why: str) -> None:
    """Withdraw a `verified` that the record no longer bears out. Other verdicts promise nothing, so they stand."""
    if turn["verdict"] == "verified":
        line = f"{NOT_VERIFIED}a pass was recorded, but {why}."
        turn.update(verdict="unverified", recorded_verdict="verified", doubt=why, line=line)


def deciding(turns: list[Record]) -> Record | None:
    """The turn that says where the session stands: the last that edited, checked or claimed something."""
    telling = (turn for turn in reversed(turns) if turn["verdict"] not in ("none", OPEN) or turn["edited"])
    return next(telling, turns[-1] if turns else None)
