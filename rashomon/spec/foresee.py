"""The rules that a call breaks: before it runs, for guard, and after, for a note."""

from __future__ import annotations

import os

from rashomon import model
from rashomon.spec import load, paths
from rashomon.spec.budget import in_time
from rashomon.spec.deeds import CREATE, DELETE, MODIFY, Deeds, Write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment
    from rashomon.spec.load import Rule


def would_break(moment: Moment) -> list[tuple[Rule, str]]:
    """Each trusted rule that the call about to run would break, with its subject.

    The subject is a path for `protect_path` and `forbid_code`, a program for `forbid_command` and `order`, and the
    commands that have no pass for `require_evidence`.
    """
    spec = load.for_moment(moment)
    return broken(Deeds(moment, spec)) if spec.trusted and spec.rules else []


def broken(deeds: Deeds) -> list[tuple[Rule, str]]:
    found = []
    for rule in deeds.spec.rules:
        judge = _JUDGES.get(rule["kind"])
        subjects = judge(deeds, rule) if judge else []
        if subjects:
            found += [(rule, subject) for subject in dict.fromkeys(subjects)]
    return found


def protects(rule: Rule, write: Write) -> bool:
    """Only when it is sure: whether a shell line made a file or changed it, a later look at the disk tells."""
    if not paths.covers(rule, write.path):
        return False
    return all(mode in rule.get("modes", (CREATE, MODIFY, DELETE)) for mode in write.modes)


def occasion(deeds: Deeds, rule: Rule) -> str:
    """Which of a `require_evidence` rule's occasions this event is, or ""."""
    event, wanted = deeds.moment.event, rule.get("at", ())
    if deeds.steps:
        matchers = [(name, matcher) for name in wanted for matcher in load.OCCASIONS.get(name, ())]
        for name, matcher in [*matchers, ("before", rule.get("before"))]:
            for step in deeds.running(matcher):
                if deeds.happened(step) and not {"--dry-run", "--help", "-h"} & set(step.argv):
                    return str(name)
    elif event.kind == model.STOP:
        return "done" if "done" in wanted and not event.aborted else ""
    elif "subtask" in wanted and (not deeds.call or deeds.call.role in (model.AGENT, model.INERT)):
        from rashomon.host.subtasks import ends_subtask

        return "subtask" if ends_subtask(event) else ""
    return ""


def _protected(deeds: Deeds, rule: Rule) -> list[str]:
    hit = []
    for write in in_time(deeds.moment, deeds.writes):
        writes = [write]
        if write.modes == (DELETE,) and deeds.before:
            # Removing a folder removes what is protected inside it.
            inside = paths.covered_inside(rule, write.path)
            writes += [Write(p, (DELETE,)) for p in inside if os.path.lexists(write.file + p[len(write.path) :])]
        hit += [one.path for one in writes if protects(rule, one) and (not write.step or deeds.happened(write.step))]
    return hit


def _forbidden_code(deeds: Deeds, rule: Rule) -> list[str]:
    covered = [w for w in in_time(deeds.moment, deeds.writes) if w.modes != (DELETE,) and paths.covers(rule, w.path)]
    if not covered:
        return []
    from rashomon.spec.code import adds_forbidden

    return [w.path for w in covered if adds_forbidden(deeds, rule, w) and (not w.step or deeds.happened(w.step))]


def _forbidden_command(deeds: Deeds, rule: Rule) -> list[str]:
    return [program_of(rule["command"]) for step in deeds.running(rule.get("command")) if deeds.happened(step)]


def _out_of_order(deeds: Deeds, rule: Rule) -> list[str]:
    if not deeds.running(rule.get("then")):
        return []
    from rashomon.spec.order import too_early

    return [program_of(rule["then"]) for _ in too_early(deeds, rule)]


def _unproven(deeds: Deeds, rule: Rule) -> list[str]:
    when = occasion(deeds, rule)
    if not when:
        return []
    from rashomon.spec import evidence

    if when in ("done", "subtask") and not evidence.picture_now(deeds).edited:
        return []
    lacking = evidence.missing(deeds, rule)
    return [", ".join(lacking)] if lacking else []


def program_of(matcher: dict[str, list[str]]) -> str:
    return matcher["argv"][0].rpartition("/")[2]


_JUDGES = {
    "protect_path": _protected,
    "forbid_code": _forbidden_code,
    "forbid_command": _forbidden_command,
    "order": _out_of_order,
    "require_evidence": _unproven,
}
