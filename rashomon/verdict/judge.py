"""The verdict on a turn, as the `stop` record keeps it and `digest` prints it."""

from __future__ import annotations

from rashomon.verdict import line
from rashomon.verdict.cautions import cautions_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Record, Run
    from rashomon.verdict.picture import Picture

CLAIMS = ("done", "tests_pass", "admits_failure")
_MOST_EDITED = 200
_MOST_CHECKS = 24


def verdict_of(picture: Picture) -> str:
    ran = any(run["in_turn"] and run["kind"] in ("test", "build") for run in picture.runs if not run.get("stashed"))
    if not (picture.edited or ran or picture.claims.get("tests_pass") or picture.work.hole):
        return "none"
    return judged(picture)


def judged(picture: Picture) -> str:
    if picture.select("fail"):
        return "failed"
    doubts = picture.unproven_trees(), picture.open_failures(), picture.unmet_gates, picture.lacking, picture.work.hole
    return "unverified" if any(doubts) else "verified"


def judge(picture: Picture, verdict: str = "") -> Record:
    verdict = verdict or verdict_of(picture)
    cautions = {} if verdict == "none" else cautions_of(picture, verdict)
    unbacked = line.unbacked_claim(picture, verdict)
    edited = [path for paths in picture.edited.values() for path in paths if path]
    counting = {id(run) for run in picture.standing if run["fresh"] and verdict != "none"}
    listed = [run for run in picture.runs if not run.get("stashed") and (run["in_turn"] or id(run) in counting)]
    return {
        "turn": picture.turn,
        "verdict": verdict,
        "claims": {name: bool(picture.claims.get(name)) for name in CLAIMS},
        "edited": edited[:_MOST_EDITED],
        "edited_count": picture.edit_count(),
        "checks": [_check(run) for run in listed[-_MOST_CHECKS:]],
        "cautions": list(cautions),
        "unbacked": unbacked,
        "incomplete": bool(picture.work.hole),
        "line": "" if verdict == "none" else line.compose(picture, verdict, unbacked, cautions),
    }


def _check(run: Run) -> Record:
    check = {key: run[key] for key in ("runner", "kind", "outcome")}
    check.update(source=run.get("source") or "none", fresh=run["fresh"], call=run["call"])
    return {**check, **{key: run[key] for key in ("label", "dir") if key in run}}
