"""Where steering joins a hook. Every call comes through here, so each part is imported only when it has work."""

from __future__ import annotations

from rashomon import model
from rashomon.spec import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment
    from rashomon.steer.notes import Candidate

_ENDS = (model.RESULT, model.TASK_END)


def prepare(moment: Moment) -> None:
    """Before the event is recorded: let the recorder know a trusted spec's gates."""
    event = moment.event
    moment.witness.gate_commands, moment.witness.mark_run = [], None
    if (event.task_ends or (event.call and event.call.command)) and find.in_session(moment):
        from rashomon.spec import load

        load.for_moment(moment).join(moment)
    elif event.kind == model.STOP and moment.witness.state.memory.get("unconfirmed"):
        from rashomon.steer import delivery

        delivery.confirm(moment)


def require(moment: Moment) -> None:
    """At a Stop, before the verdict. Its flags are recorded here too, so that the Stop stays the last record."""
    from rashomon.spec import load
    from rashomon.steer import gates

    gates.require(moment)
    if find.in_session(moment) or load.for_moment(moment).was_trusted:
        from rashomon.steer.integrity import spec_trouble

        _decide(moment, _breaches(moment) + spec_trouble(moment))


def respond(moment: Moment) -> None:
    """After the event is recorded."""
    event, record = moment.event, moment.record
    if record is None:
        return
    if event.kind == model.STOP:
        from rashomon.steer import lessons

        lessons.observe(moment)
        return
    candidates: list[Candidate] = []
    if event.call is None or event.call.role not in (model.READ, model.FETCH):
        candidates += _breaches(moment)
    if event.kind in _ENDS:
        candidates += _after_call(moment)
    elif event.kind in (model.START, model.PROMPT):
        from rashomon.steer import openings

        candidates += openings.candidates(moment)
    _decide(moment, candidates)


def _breaches(moment: Moment) -> list[Candidate]:
    event = moment.event
    # Before a call, rules only need a look at the disk, and only for a shell line.
    if (event.kind == model.CALL and not (event.call and event.call.command)) or not find.in_session(moment):
        return []
    if event.call and event.call.command and not _may_break_a_rule(moment, event.call.command):
        return []
    from rashomon.steer import breaches

    return breaches.candidates(moment)


def _may_break_a_rule(moment: Moment, command: str) -> bool:
    from rashomon.spec import load

    witness = moment.witness
    has_acted = moment.event.kind != model.CALL and (witness.declared.get("writes") or "runs" in witness.declared)
    # A script can run the step that an `order` rule puts first.
    runs_a_script = witness.reading and any(step.front for step in witness.reading.steps)
    return bool(has_acted or witness.changes or runs_a_script) or load.for_moment(moment).may_concern(command)


def _after_call(moment: Moment) -> list[Candidate]:
    record, declared, candidates = moment.record or {}, moment.witness.declared, []
    if "runs" in record or ("edits" in record and "green" in moment.witness.state.memory):
        from rashomon.steer import checks

        candidates += checks.candidates(moment)
    for path in [declared["path"]] if "path" in declared else declared.get("writes", ()):
        if "/" + find.FOLDER in path or model.within(path, moment.store.root):
            from rashomon.steer import integrity

            candidates += integrity.candidates(moment, path)
    return candidates


def _decide(moment: Moment, candidates: list[Candidate]) -> None:
    if candidates:
        from rashomon.steer import dispatch

        dispatch.decide(moment, candidates)
