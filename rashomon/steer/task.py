"""The evidence that a task file expects before the work is called done."""

from __future__ import annotations

from rashomon.spec import gates

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment
    from rashomon.spec.load import Spec, Task


def lacking(moment: Moment, spec: Spec, task: Task) -> list[str]:
    reasons = {kind: _why_unmet(moment, spec, task, kind) for kind in task["expected_evidence"]}
    return [f"expected evidence {kind} is not on the record ({reason})" for kind, reason in reasons.items() if reason]


def _why_unmet(moment: Moment, spec: Spec, task: Task, kind: str) -> str:
    picture = moment.picture
    assert picture
    if kind == "judgment_disclosed":
        return "" if picture.claims.get("discloses") else "the final message discloses no judgment"
    if kind == "mechanism_stated":
        if moment.witness.state.memory.get("task_touched"):
            return "a tool call targeted the task file"
        return "" if task.get("mechanism", "").strip() else "the task file states no mechanism"
    suppliers = [gate for gate in spec.gates if kind in gate.get("supplies", ())]
    if not suppliers:
        return "no gate declares it"
    green = any(all(gates.is_green(spec, gate, picture, tree) for tree in picture.trees) for gate in suppliers)
    return "" if green else f"no green run of {gates.name_of(suppliers[0])} since the last edit"
