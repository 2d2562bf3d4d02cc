"""What is kept of a shell line: its program, the files that it may write and the checks that it runs."""

from __future__ import annotations

from rashomon import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.checks.reading import Reading
    from rashomon.model import Call, Event, Record
    from rashomon.recorder.witness import Witness
    from rashomon.shell.step import Step

_MOST_TARGETS = 8
_MOST_EDITS = 16
_MOST_FOLDERS = 8
_TEST_MARKS = (" pass", "\nok ", "\nOK", " 0 failures")
_AROUND_COMMITS = ("git", "cd", "cat", "head", "tail")


def declared(witness: Witness, event: Event, call: Call, cwd: str, late: bool) -> dict[str, Any]:
    reading = witness.read(call.command, cwd)
    facts: dict[str, Any] = {"program": reading.program, "arguments": reading.argument_count}
    facts["writes"] = list(dict.fromkeys(path for step in reading.steps for path in targets(step)))[:_MOST_TARGETS]
    facts["unknown"] = not reading.readable or any(step.effect == "unknown" for step in reading.steps)
    writers = [step for step in reading.steps if step.effect != "reads" or named_edits(witness, reading, step)]
    if writers or not reading.readable:
        folders = list(dict.fromkeys([cwd, *(step.cwd for step in writers if step.cwd)]))[:_MOST_FOLDERS]
        trees = [witness.world.place(folder, is_folder=True) for folder in folders]
        facts.update(
            moves=_moves(writers), may_write=True, trees=list(dict.fromkeys(place[0] for place in trees if place))
        )
    if any(step.writes for step in writers) and not late:
        from rashomon.recorder.rewrites import foreseen

        facts["rewrites"] = foreseen(witness, writers)
    if reading.checks:
        from rashomon.recorder import runs

        facts.update(runs.planned(witness, event, call, reading, late))
    return facts


def ended(witness: Witness, event: Event, call: Call, record: Record) -> dict[str, Any]:
    """`record` is the call's own, which knows where the line started."""
    if _may_hold_hook_tests(call) and _hook_passed_tests(witness, call, record.get("cwd") or event.cwd):
        return {"hook_tests": True}
    if call.ended == model.REFUSED or not (record.get("may_write") or record.get("late") or "runs" in record):
        return {}
    reading = witness.read(call.command, record.get("cwd") or event.cwd)
    facts: dict[str, Any] = {}
    steps = steps_run(reading, call)
    edits = [(place, step) for step in steps for place in edits_of(witness, reading, step)][:_MOST_EDITS]
    facts["edits"] = [list(place) for place in dict.fromkeys(place for place, _ in edits)]
    facts["removed"] = [
        path for (tree, path), step in edits if f"{tree}/{path}" in step.removes and "mv" not in step.argv[:2]
    ]
    if "rewrites" in record:
        from rashomon.recorder.rewrites import confirmed

        facts["rewrites"] = confirmed(witness, record)
    facts["stash"] = sum(step.stash for step in steps) or None
    facts["idle_stash"] = facts["stash"] == 1 and all(_is_idle_stash(witness, step) for step in steps if step.stash)
    if reading.checks:
        from rashomon.recorder import runs

        facts["runs"] = runs.ended(witness, event, call, reading, record)
    return facts


def _may_hold_hook_tests(call: Call) -> bool:
    """A quick sign that a commit or a push printed more than git does."""
    commits = call.ended == model.OK and ("git commit" in call.command or "git push" in call.command)
    return commits and any(mark in call.output for mark in _TEST_MARKS)


def _hook_passed_tests(witness: Witness, call: Call, cwd: str) -> bool:
    """That is no check, since a hook may test only staged files. But it is grounds for saying that tests pass."""
    from rashomon.runners.output import read_any

    reading = witness.read(call.command, cwd)
    if reading.checks or any(
        step.program not in _AROUND_COMMITS or step.effect != "reads" or targets(step) for step in reading.steps
    ):
        return False
    whole = witness.world.whole_output(call.output_path) if call.output_path else None
    return witness.world.derive(read_any, whole[0] if whole else call.output).says == "pass"


def _is_idle_stash(witness: Witness, step: Step) -> bool:
    """Whether it puts away only files that cannot matter to a check, as `git stash push -- NOTES.md` does."""
    from rashomon.recorder.calls import edit_places
    from rashomon.shell.step import locate

    paths = (
        [locate(step.cwd, word) or "$" for word in step.argv[step.argv.index("--") + 1 :]] if "--" in step.argv else []
    )
    named = all("." in path.rpartition("/")[2] and not any(mark in path for mark in "$*?[:") for path in paths)
    return bool(paths) and named and not edit_places(witness, paths)


def _moves(writers: list[Step]) -> str:
    """Why a file may be gone though nobody deleted it."""
    if any("mv" in step.argv[:2] for step in writers):
        return "mv"
    switches = any(step.program == "git" and step.effect == "changes" for step in writers)
    return "git" if switches and not any(step.removes for step in writers) else ""


def targets(step: Step) -> list[str]:
    return [*step.writes, *step.removes]


def steps_run(reading: Reading, call: Call) -> list[Step]:
    """A line of one command that failed is taken to have changed nothing."""
    return [] if call.ended == model.FAILED and len(reading.steps) == 1 and not reading.checks else reading.steps


def named_edits(witness: Witness, reading: Reading, step: Step) -> list[tuple[str, str]]:
    """The project files that a step names to write. A log or a report that it leaves is none."""
    if not step.writes and not step.removes:
        return []
    from rashomon.recorder.calls import edit_places
    from rashomon.worktree.relevance import is_source

    saves_output = step.program == "tee" and reading.checks or any(check.step == step.index for check in reading.checks)
    places = edit_places(witness, targets(step)[:_MOST_EDITS])
    return [(tree, path) for tree, path in places if is_source(path) or not saves_output]


def edits_of(witness: Witness, reading: Reading, step: Step) -> list[tuple[str, str]]:
    """What to count as a step's edits when the disk cannot be asked. The path is "" for files that it does not name."""
    from rashomon.worktree.relevance import is_product

    edits = [place for place in named_edits(witness, reading, step) if not is_product(place[1])]
    if step.effect == "changes" and not step.stash and not edits and step.cwd:
        place = witness.world.place(step.cwd, is_folder=True)
        return [(place[0], "")] if place else []
    return edits
