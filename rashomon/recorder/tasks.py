"""The end of a shell line that went on in the background."""

from __future__ import annotations

from rashomon import model
from rashomon.model import Call
from rashomon.recorder import calls, shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Event, Record, TaskEnd
    from rashomon.recorder.witness import Witness


def end(witness: Witness, event: Event, task: TaskEnd) -> Record | None:
    """None for a task that is no shell line of ours, such as a subagent, or whose end was told before."""
    running = (call for call in witness.state.open.values() if call.get("ended") == model.BACKGROUND)
    declared = next((call for call in running if task.call == call["id"] or "" != task.task == call["task"]), None)
    if declared is None:
        return None
    call = _recalled(witness, declared)
    call.ended = model.INTERRUPTED if task.stopped else model.FAILED if task.exit_code else model.OK
    call.exit_code, call.output, call.output_path = task.exit_code, task.output, task.output_path
    call.cut, call.duration_ms = True, None  # Unless the file with its whole output can be read.
    facts = shell.ended(witness, event, call, declared)
    if not call.command:
        facts["runs"] = [{**run, "outcome": "hidden"} for run in declared.get("runs", ())]
    witness.declared = declared
    return witness.add(model.TASK_END, event.at, id=declared["id"], ended=call.ended, exit=task.exit_code, **facts)


def _recalled(witness: Witness, declared: Record) -> Call:
    """The line is not stored, so it is read back from the transcript, and its digest says that it is the same."""
    call = witness.world.recall(declared)
    if call and calls.input_digest(witness, call) == declared["input"]:
        return call
    return Call(declared["id"], declared["tool"], model.SHELL, {})
