"""The notes at the start of a session, and at a prompt."""

from __future__ import annotations

from rashomon import model
from rashomon.spec import load
from rashomon.steer import holdout
from rashomon.steer.notes import Candidate
from rashomon.steer.wording import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment


def candidates(moment: Moment) -> list[Candidate]:
    event = moment.event
    holdout.arm(moment)  # A session takes part in a measurement even if no note ever fires.
    if event.kind == model.PROMPT:
        return [*_trouble(moment), *_unbacked_claim(moment), *_for_request(moment)]
    if event.source == "compact":
        from rashomon.steer import compaction

        return compaction.candidates(moment)
    return [*_trouble(moment), *_brief(moment)]


def _trouble(moment: Moment) -> list[Candidate]:
    spec = load.for_moment(moment)
    if spec.status == load.ABSENT and not (spec.task_path or spec.was_trusted):
        return []
    from rashomon.steer.integrity import spec_trouble, task_trouble

    return spec_trouble(moment) + task_trouble(moment)


def _brief(moment: Moment) -> list[Candidate]:
    if not moment.witness.world.has_disk:
        return []
    from rashomon.steer import brief

    folder = moment.event.cwd or moment.witness.state.context["folder"]
    lines = brief.lines(folder, moment.store, load.for_moment(moment))
    text = "brief of this project, from its files; " + "\n".join(lines)
    return [Candidate("session-brief", "brief", text, lasting="brief")] if lines else []


def _unbacked_claim(moment: Moment) -> list[Candidate]:
    stop = moment.witness.state.last_stop
    if not stop.get("unbacked"):
        return []
    line = quote(stop["line"].removeprefix("rashomon: "), 700)
    key, cites = str(stop["at"]), [check["call"] for check in stop["checks"][-3:]]
    text = f"the last turn ended with a claim that the record does not back: {line}"
    return [Candidate("claim-vs-record", key, text, kind="done-unverified", lasting=key, cites=cites)]


def _for_request(moment: Moment) -> list[Candidate]:
    from rashomon.steer.request import Request

    request = Request(moment.event.text)
    named = request.paths(moment)
    note = None
    if request.path_words or request.names_symbol:
        from rashomon.steer import preflight

        note = preflight.candidate(moment, request, named)
    if note:
        return [note]
    from rashomon.steer import lessons

    return lessons.candidates(moment, named)
