"""What a turn needs before it is verified: declared gates, learned gates, and the evidence that a task expects."""

from __future__ import annotations

from rashomon.spec import load
from rashomon.steer import history, learned
from rashomon.verdict.line import command_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Run
    from rashomon.recorder.moment import Moment
    from rashomon.spec.load import Spec
    from rashomon.store.home import Store
    from rashomon.verdict.picture import Picture


def required(store: Store, folder: str, now: int) -> list[dict[str, str]]:
    """A project's required gates, each with its `command`, `kind` and `source` ("trusted" or "learned")."""
    from rashomon.spec import gates

    spec = load.for_folder(store, folder)
    declared = [gate for gate in spec.gates if gate.get("required", True)]
    known = learned.beside(spec, history.learned(history.read(store, spec.project), now))
    return [
        *({"command": gates.command_of(spec, gate), "kind": gate["kind"], "source": "trusted"} for gate in declared),
        *({"command": command_of(gate), "kind": gate["kind"], "source": "learned"} for gate in known),
    ]


def require(moment: Moment) -> None:
    picture, spec = moment.picture, load.for_moment(moment)
    assert picture
    unmet = _unmet_declared(moment, spec, picture) if spec.trusted else {}
    known = learned.gates_of(moment, spec) if picture.edited else []
    for tree in picture.edited:
        unmet |= {command_of(gate): gate["kind"] for gate in known if _is_unmet(moment, picture, gate, tree, known)}
    picture.unmet_gates |= unmet
    task = spec.task if picture.claims.get("done") else None
    if task:
        from rashomon.steer.task import lacking

        picture.lacking += lacking(moment, spec, task)


def _unmet_declared(moment: Moment, spec: Spec, picture: Picture) -> dict[str, str]:
    from rashomon.spec import gates

    unmet = {}
    for tree in picture.edited or picture.trees:
        for gate in spec.gates:
            edited = _edits_for(picture, tree, [run for run in picture.runs if gates.is_run_of(spec, gate, run)])
            # Past what a record lists, any file may be among those edited.
            edited += [""] if picture.work.more.get(tree) else []
            due = any(gates.applies(spec, gate, path) for path in edited) if edited else "applies_to" not in gate
            if due and gate.get("required", True) and not gates.is_green(spec, gate, picture, tree):
                unmet[gates.command_of(spec, gate)] = gate["kind"]
    for rule in spec.rules if picture.edited else ():
        if rule["kind"] == "require_evidence" and "done" in rule.get("at", ()):
            from rashomon.spec.deeds import Deeds
            from rashomon.spec.evidence import missing

            unmet |= {command: unmet.get(command, "custom") for command in missing(Deeds(moment, spec), rule)}
    return unmet


def _edits_for(picture: Picture, tree: str, runs: list[Run]) -> list[str]:
    """The files that a gate with these runs answers for: the turn's, and those left open since it last passed."""
    passed_at = max((run["at"] for run in runs if run["outcome"] == "pass"), default=0)
    return [*picture.edited.get(tree, ()), *(path for path, at in picture.left_open.items() if at > passed_at)]


def _is_unmet(moment: Moment, picture: Picture, gate: Run, tree: str, known: list[Run]) -> bool:
    def is_own(path: str) -> bool:
        return learned.is_own(moment, gate, tree, path, known)

    runs = [run for run in picture.standing if run["tree"] == tree and learned.meets(run, gate)]
    edited = _edits_for(picture, tree, runs)
    if any(run["outcome"] == "pass" and run["fresh"] for run in runs) or not any(map(is_own, edited)):
        return False
    from rashomon.spec.gates import still_passes

    return not any(still_passes(run, is_own) for run in runs) and not learned.is_gone(moment, gate, tree)
