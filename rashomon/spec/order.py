"""`order`: a command that must come after another. The session remembers where each earlier step still holds."""

from __future__ import annotations

from rashomon import model
from rashomon.spec.budget import in_time
from rashomon.spec.paths import any_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.shell.step import Step
    from rashomon.spec.deeds import Deeds, Write
    from rashomon.spec.load import Rule

# Among the folders in which `after` has run, this stands for a pass of `after_gate`.
_GATE = "gate"
_MOST_FOLDERS = 4


def too_early(deeds: Deeds, rule: Rule) -> list[Step]:
    """The commands of this call that `then` names, and that nothing prepared."""
    steps = deeds.running(rule.get("then"))
    early = [step for step in steps if deeds.happened(step) and not _is_prepared(deeds, rule, step)]
    # With the time spent, the earlier step may have been passed over.
    return list(in_time(deeds.moment, early))


def progress(deeds: Deeds) -> dict[str, Any]:
    """What the session must remember anew after this hook."""
    memory, changed = deeds.moment.witness.state.memory, {}
    found, ended = deeds.found_on_disk(own_only=False), deeds.moment.event.kind in (model.RESULT, model.TASK_END)
    for rule in deeds.spec.rules:
        if rule["kind"] == "order":
            known = memory.get("after:" + rule["id"], [])
            spoiled = known and _spoiling(deeds, rule, found)
            held = [] if spoiled else known
            held = _after_line(deeds, rule, held, len(deeds.steps) + 1) if ended else held
            if held != known:
                changed["after:" + rule["id"]] = held[-_MOST_FOLDERS:] or None
    return changed


def _is_prepared(deeds: Deeds, rule: Rule, step: Step) -> bool:
    held = _after_line(deeds, rule, deeds.moment.witness.state.memory.get("after:" + rule["id"], []), step.index)
    if "after" in rule and step.cwd and _folder(deeds, step) not in held:
        return False
    gate = next((gate for gate in deeds.spec.gates if gate["id"] == _gate_id(rule)), None)
    if not gate:
        return True
    from rashomon.spec.evidence import is_green_now

    return ("invalidated_by" in rule and _GATE in held) or is_green_now(deeds, gate)


def _after_line(deeds: Deeds, rule: Rule, held: list[str], end: int) -> list[str]:
    """What holds once the call's steps before `end` have run."""
    places = [write.step.index if write.step else 0 for write in _spoiling(deeds, rule, deeds.writes)]
    spoiled_at = max((place for place in places if place < end), default=-1)
    held = held if spoiled_at < 0 else []
    if "after" in rule and rule["after"]["argv"][0].rpartition("/")[2] in deeds.named:
        from rashomon.spec.commands import matches

        earlier = deeds.steps[max(spoiled_at, 0) : end]
        steps = [step for step in in_time(deeds.moment, earlier) if step.argv and matches(rule["after"], step)]
        held = held + [_folder(deeds, step) for step in in_time(deeds.moment, steps) if _succeeded(deeds, step)]
    runs = [run for run in (deeds.moment.record or {}).get("runs", ()) if _gate_id(rule) in run.get("gates", ())]
    if runs and not deeds.before:
        passed = all(run["outcome"] == "pass" and "moved" not in run for run in runs)
        held = [entry for entry in held if entry != _GATE] + [_GATE] * passed
    return list(dict.fromkeys(held))


def _spoiling(deeds: Deeds, rule: Rule, writes: list[Write]) -> list[Write]:
    return [write for write in in_time(deeds.moment, writes) if any_glob(rule.get("invalidated_by", ()), write.path)]


def _succeeded(deeds: Deeds, step: Step) -> bool:
    assert deeds.call and deeds.reading
    if step.background or deeds.call.ended == model.BACKGROUND or not deeds.happened(step):
        return False
    # A pipe may hide its status. It gets the benefit of the doubt, unless the line shows a failure.
    runs = (deeds.moment.record or {}).get("runs", ())
    doubted = deeds.call.exit_code or any(run.get("outcome") == "fail" for run in runs)
    return not doubted or deeds.reading.succeeded(step, deeds.call.exit_code)


def _folder(deeds: Deeds, step: Step) -> str:
    return deeds.moment.witness.keyed(step.outermost.cwd or "")[:8]


def _gate_id(rule: Rule) -> str:
    return str(rule.get("after_gate", "")).removeprefix("spec:")
