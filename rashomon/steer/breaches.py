"""A broken rule as a note, or as a flag to the person alone while the spec is untrusted."""

from __future__ import annotations

from rashomon import model
from rashomon.spec import foresee, load
from rashomon.spec.budget import in_time, restart
from rashomon.spec.deeds import Deeds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment
    from rashomon.spec.deeds import Write
    from rashomon.spec.load import Rule
    from rashomon.steer.notes import Candidate


def candidates(moment: Moment) -> list[Candidate]:
    spec = load.for_moment(moment)
    if not spec.rules:
        return []
    deeds = Deeds(moment, spec)
    if not (deeds.call and deeds.call.path) and any(_needs_the_disk(deeds, rule) for rule in spec.rules):
        from rashomon.recorder.changes import look_around

        look_around(moment.witness, moment.event)
    restart(moment)  # A look at the disk may have used up the time since a gate's output was read.
    broken = [] if deeds.before else foresee.broken(deeds)
    seen = _protected_on_disk(deeds)
    tried = _tried(deeds) if deeds.call and deeds.call.ended == model.FAILED and not broken else []
    remembered = any(key.startswith("after:") for key in moment.witness.state.memory)
    if any(rule["kind"] == "order" for rule in spec.rules) and (remembered or _may_prepare(deeds)):
        _follow_order(deeds)
    if not (broken or seen or tried):
        return []
    from rashomon.steer import rulenotes

    notes = [rulenotes.at_call(deeds, rule, subject) for rule, subject in broken + tried]
    for note in notes[len(broken) :]:
        note.withheld = "call_failed"
    return notes + rulenotes.on_disk(deeds, seen)


def _protected_on_disk(deeds: Deeds) -> list[tuple[Rule, Write]]:
    moment, found = deeds.moment, deeds.found_on_disk()
    kind = moment.event.kind
    is_due = kind in (model.START, model.PROMPT) or (kind == model.STOP and moment.witness.state.windows)
    protecting = [rule for rule in deeds.spec.rules if rule["kind"] == "protect_path"] if found or is_due else []
    if protecting and is_due and load.may_save(moment):
        from rashomon.spec import protected

        scanned = {write.path for write in deeds.found_on_disk(own_only=False)}
        found += [write for write in protected.changes(moment, deeds.spec) if write.path not in scanned]
    return [(rule, write) for rule in protecting for write in in_time(moment, found) if foresee.protects(rule, write)]


def _needs_the_disk(deeds: Deeds, rule: Rule) -> bool:
    """Whether this is a step for which a rule must know what has changed. An ordinary call takes no look."""
    if rule["kind"] == "require_evidence":
        return foresee.occasion(deeds, rule) not in ("", "done")
    if rule["kind"] == "order" and ("invalidated_by" in rule or "after_gate" in rule):
        return bool(deeds.running(rule.get("then" if deeds.before else "after")))
    return False


def _may_prepare(deeds: Deeds) -> bool:
    """Whether the call can be the earlier step of an `order` rule."""
    if deeds.before or not deeds.call:
        return "runs" in (deeds.moment.record or {})
    is_script = any(step.front for step in deeds.steps)
    return is_script or "runs" in (deeds.moment.record or {}) or deeds.spec.may_concern(deeds.call.command)


def _tried(deeds: Deeds) -> list[tuple[Rule, str]]:
    forbidding = [rule for rule in deeds.spec.rules if rule["kind"] == "forbid_command"]
    return [(rule, foresee.program_of(rule["command"])) for rule in forbidding if deeds.running(rule.get("command"))]


def _follow_order(deeds: Deeds) -> None:
    from rashomon.spec.order import progress

    changed = progress(deeds)
    if changed:
        from rashomon.steer.memory import remember

        remember(deeds.moment, changed)
