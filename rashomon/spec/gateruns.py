"""Telling which runs are those of a trusted spec's gates."""

from __future__ import annotations

from rashomon.checks.check import KINDS
from rashomon.checks.fronts import find_front
from rashomon.checks.reading import read_command
from rashomon.model import within
from rashomon.shell.options import has_flag, split_options
from rashomon.shell.step import SHELLS, locate
from rashomon.spec import gates
from rashomon.spec.gatelines import GateLine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.checks.check import Check
    from rashomon.checks.reading import Reading
    from rashomon.model import Call, Run
    from rashomon.recorder.moment import Moment
    from rashomon.shell.step import Step
    from rashomon.spec.load import Gate, Spec

_FOLDER_OPTIONS = ("--prefix", "-C", "--dir", "--cwd", "--directory")
_FILLERS = ("run", "run-script")


def to_teach(moment: Moment, spec: Spec, gate: Gate, argv: list[str]) -> list[dict[str, Any]]:
    """The commands to add to those known as checks, unless the gate's is read as a check of its kind already."""
    line = GateLine(argv, f"{spec.root}/{gate.get('dir', '')}", moment.witness.world.has_disk)
    kind = gates.RUN_KINDS[gate["kind"]]
    kind = kind if kind in KINDS else KINDS[0]
    if any(KINDS.index(check.kind) >= KINDS.index(kind) for check in line.checks):
        return []
    # `make -j2 smoke` is the gate `make smoke` too.
    typed = read_command(moment.event.call.command, spec.root, False).steps if moment.event.call else []
    spellings = [step.argv for step in typed if step.argv and _same_command(gate, line.step, step)]
    name = " ".join(line.step.argv)
    return [{"argv": words, "kind": kind, "gate": gate["kind"], "name": name} for words in [line.step.argv, *spellings]]


def mark(moment: Moment, spec: Spec, reading: Reading, check: Check, run: Run, call: Call) -> None:
    taught = next((entry for entry in moment.witness.gate_commands if " ".join(entry["argv"]) == check.runner), None)
    if taught:
        # The run is stored under the spec's words, never the agent's.
        run.update(kind=gates.RUN_KINDS[taught["gate"]], runner=taught["name"], label="", rerun="")
    for gate in spec.gates:
        steps = (_step_of(moment, spec, gate, line, reading, check, run, call) for line in gate["lines"])
        step = next(filter(None, steps), None)
        if not step:
            continue
        run["gates"], run["spec"] = [*run.get("gates", ()), gate["id"]], spec.short_digest
        if run.get("outcome") in ("pass", "fail", "hidden", "empty"):
            from rashomon.spec.gateoutput import reread

            reread(moment, gate, reading, step, run, call)


def _step_of(
    moment: Moment,
    spec: Spec,
    gate: Gate,
    written: tuple[list[str], str],
    reading: Reading,
    check: Check,
    run: Run,
    call: Call,
) -> Step | None:
    """The step that is this line of the gate: the check's own, or that of a script around it."""
    argv, runner = written
    steps = [reading.steps[check.step]]
    while steps[-1].front:
        steps.append(steps[-1].front)
    text = " ".join(argv)
    if runner != check.runner and (runner or not any(step.program in text for step in steps)):
        return None
    line = GateLine(argv, f"{run['tree']}/{gates.folder_of(spec, gate)}".rstrip("/"))
    if line.compound and line.text not in " ".join(call.command.split()):
        return None
    own = line.checks[0] if line.checks else None
    for step in steps[:1] if runner else steps:
        wanted, given = _words(line.step), _words(step)
        if runner and own:
            same, folders = _covers(check, own), (check.cwd, own.cwd)
        else:
            same = _same_command(gate, line.step, step)
            folders = _folder(step), _folder(line.step)
        extra = [word for word in step.argv[1:] if word not in line.step.argv]
        partial = has_flag(extra, " ".join(gate.get("partial_flags", ())))
        exact = (
            gate.get("match") != "exact" or given == wanted or (runner and _after_runner(check) == _after_runner(own))
        )
        if same and exact and not partial and _same_folder(moment, *folders):
            return step
    return None


def _covers(check: Check, own: Check) -> bool:
    """Any run of the runner is the gate's, unless the gate names tests of its own that the run leaves out."""
    if check.kind != own.kind:
        return False
    if own.filters and not set(check.filters) <= set(own.filters):
        return False
    return not check.paths or all(any(within(path, given) for given in check.paths) for path in own.paths)


def _after_runner(check: Check | None) -> object:
    return check and check.match and (check.match.arguments.flags, check.match.arguments.operands)


def _same_command(gate: Gate, own: Step, step: Step) -> bool:
    wanted, given = _words(own), _words(step)
    if given == wanted or wanted[0] != given[0]:
        return given == wanted
    if "/" not in own.argv[0] and own.program not in SHELLS and find_front(own, False, ""):
        # npm, make and the like run a script by its name, whatever else they are told, unless that is not to run it.
        front = find_front(step, False, "")
        return bool(front and front.status_counts and set(wanted) <= set(given))
    # Of an unknown program, only the gate can say which further words are harmless.
    return "partial_flags" in gate and given[: len(wanted)] == wanted


def _words(step: Step) -> list[str]:
    """Without the words that only say how or where to start it."""
    words = step.argv[1:] if step.program in SHELLS and step.argv[1:2] and step.argv[1][:1] != "-" else step.argv
    moved = {at + shift for at, word in enumerate(words) if word in _FOLDER_OPTIONS for shift in (0, 1)}
    kept = [word for at, word in enumerate(words) if at not in moved and not (at == 1 and word in _FILLERS)]
    return [word.removeprefix("./") for word in kept]


def _folder(step: Step) -> str | None:
    folder = step.cwd
    for option, value in split_options(step.argv[1:], " ".join(_FOLDER_OPTIONS))[0]:
        folder = locate(folder, value) if option in _FOLDER_OPTIONS else folder
    return folder


def _same_folder(moment: Moment, given: str | None, wanted: str | None) -> bool:
    place = moment.witness.world.place
    return bool(given and wanted and (given == wanted or place(given, True) == (place(wanted, True) or "")))
