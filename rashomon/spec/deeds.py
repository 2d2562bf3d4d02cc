"""What a call does, as far as rules care. Before it runs, all that it says; afterwards, only what can have happened."""

from __future__ import annotations

import os

from rashomon import model
from rashomon.spec.budget import in_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.checks.reading import Reading
    from rashomon.recorder.moment import Moment
    from rashomon.shell.step import Step
    from rashomon.spec.load import Spec

CREATE, MODIFY, DELETE = "create", "modify", "delete"
_MOST_TARGETS = 64
# Telling what became of a step can take long in a long line.
_MOST_MATCHES = 8


class Write:
    """`path` is from the spec's folder. `modes` are those that it may be. `by` is the call behind one found on disk."""

    __slots__ = ("by", "file", "modes", "path", "step")

    def __init__(
        self, path: str, modes: tuple[str, ...], file: str = "", step: Step | None = None, by: str = ""
    ) -> None:
        self.path, self.modes, self.file, self.step, self.by = path, modes, file, step, by


class Deeds:
    def __init__(self, moment: Moment, spec: Spec) -> None:
        self.moment, self.spec, self.call = moment, spec, moment.event.call
        self.before = moment.event.kind == model.CALL
        self.reading = self._read()
        self.steps = self.reading.steps if self.reading else []
        # What a project's own script runs is the project's business.
        self.typed = [step for step in self.steps if step.argv and not step.front]
        self.named = {name for step in self.steps for name in (step.program, *" ".join(step.wrappers).split())}
        self.writes = self._writes()

    def happened(self, step: Step) -> bool:
        """Whether it may have succeeded. In a line that failed, it must at least have started."""
        assert self.call and self.reading
        if self.before or self.call.ended == model.BACKGROUND:
            return True
        if not self.reading.plan or not self.reading.readable:
            return self.call.exit_code == 0
        from rashomon.shell.plan import PASSED, SKIPPED

        fates = self.reading.fates(step, self.reading.evidence(self.call.exit_code))
        return PASSED in fates and (self.call.exit_code == 0 or SKIPPED not in fates)

    def running(self, matcher: dict[str, list[str]] | None) -> list[Step]:
        """The typed commands that a matcher names, whatever became of them."""
        if not matcher or matcher["argv"][0].rpartition("/")[2] not in self.named:
            return []
        from rashomon.spec.commands import matches

        return [step for step in in_time(self.moment, self.typed) if matches(matcher, step)][:_MOST_MATCHES]

    def found_on_disk(self, own_only: bool = True) -> list[Write]:
        """The changes that this hook's looks at the disk have found."""
        found = []
        for _, (path, before, after, by) in self.moment.witness.changes:
            own = self.spec.own(path)
            if own and (by or not own_only):
                found.append(Write(own, (CREATE,) if not before else (MODIFY,) if after else (DELETE,), by=by))
        return found

    def _read(self) -> Reading | None:
        witness, call = self.moment.witness, self.call
        if not call or not call.command:
            return None
        # At its end, the recorder reads only a line that may write code. Reading takes longer than all the rules.
        if not witness.reading and (self._writes_in_project() or self.spec.may_concern(call.command)):
            witness.read(call.command, witness.declared.get("cwd") or self.moment.event.cwd)
        return witness.reading

    def _writes_in_project(self) -> bool:
        """Also to a document or an ignored file: that is no edit, but a rule may cover it."""
        witness = self.moment.witness
        return any(witness.world.place(file) for file in witness.declared.get("writes", ()))

    def _writes(self) -> list[Write]:
        call, edited = self.call, self.moment.witness.declared.get("path")
        named: list[tuple[str, tuple[str, ...], Step | None]] = []
        if call and edited and (self.before or call.ended == model.OK):
            named.append((edited, (CREATE,) if call.before is None else (MODIFY,), None))
        for step in self.steps:
            if (step.writes or step.removes) and not step.front and not step.elsewhere:
                named += [(file, (CREATE, MODIFY), step) for file in step.writes]
                named += [(file, (DELETE,), step) for file in step.removes]
        writes = []
        for file, modes, by in named[:_MOST_TARGETS]:
            place = self.moment.witness.world.place(file)
            path = self.spec.own(place[1]) if place else None
            if self.before and modes != (DELETE,):
                modes = (MODIFY,) if os.path.lexists(file) or "*" in file else (CREATE,)
            if path:
                writes.append(Write(path, modes, file, by))
        return writes
