"""`require_evidence`: the gates that must be green at a commit, a push or another of a rule's occasions."""

from __future__ import annotations

from rashomon.spec import gates
from rashomon.verdict.picture import Picture

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.spec.deeds import Deeds
    from rashomon.spec.load import Gate, Rule


def picture_now(deeds: Deeds) -> Picture:
    """As of the last look at the disk. Steering takes one at each call that a rule waits for."""
    moment = deeds.moment
    if moment.picture:
        return moment.picture
    state, tree = moment.witness.state, moment.witness.tree_of(moment.event)
    fingerprints = {root: look.get("fingerprint", "") for root, look in state.trees.items()}
    others = [run for other in moment.witness.world.others(tree) for run in other.runs if run["tree"] == tree]
    return Picture(state, state.turn, tree, fingerprints, others, moment.witness.world.lost_until([tree]))


def is_green_now(deeds: Deeds, gate: Gate, picture: Picture | None = None) -> bool:
    """Before a line such as `pytest && git commit`, a gate that it is about to run counts too."""
    if deeds.before and any(
        gate["id"] in run.get("gates", ()) for run in deeds.moment.witness.declared.get("runs", ())
    ):
        return True
    picture = picture or picture_now(deeds)
    return all(gates.is_green(deeds.spec, gate, picture, tree) for tree in picture.trees)


def missing(deeds: Deeds, rule: Rule) -> list[str]:
    """The commands, or the kinds of check, that the rule asks for and that have no pass."""
    picture, spec, lacking = picture_now(deeds), deeds.spec, []
    for entry in rule.get("evidence", ()):
        kind = entry[len("kind:") :] if entry.startswith("kind:") else ""
        named = [gate for gate in spec.gates if gate["kind"] == kind or entry in (gate["id"], "spec:" + gate["id"])]
        red = [gate for gate in named if not is_green_now(deeds, gate, picture)]
        if len(red) < len(named):
            # One of the kind has passed, so only those that are always required can still be missing.
            red = [gate for gate in red if gate.get("required", True) and "applies_to" not in gate]
        lacking += [gates.command_of(spec, gate) for gate in red]
        if not named and gates.RUN_KINDS.get(kind, "custom") != "custom" and not _has_passed(deeds, picture, kind):
            lacking.append(f"a {kind} run")
    return list(dict.fromkeys(lacking))


def _has_passed(deeds: Deeds, picture: Picture, kind: str) -> bool:
    kinds = (gates.RUN_KINDS[kind],)
    planned = deeds.before and any(run["kind"] in kinds for run in deeds.moment.witness.declared.get("runs", ()))
    return planned or (bool(picture.select("pass", kinds)) and not picture.select("fail", kinds))
