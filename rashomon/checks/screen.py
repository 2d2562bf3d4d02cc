"""A line's whole output, and what the line's own `echo` commands mark in it."""

from __future__ import annotations

from rashomon.runners.terminal import plain_end
from rashomon.shell.step import SHOWN, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.checks.reading import Reading
    from rashomon.shell.plan import Evidence

_MAX_ECHOES = 40
_MOST_CHARACTERS = 1_000_000
_MOST_LINES = 12_000
# The client's own remarks.
_REMARKS = ("Shell cwd was reset to ", "(Bash completed with no output)", "(No content)")
# A test runner prints these too, so one of them does not show that an echo ran.
_COMMON = ("OK", "ok", "PASS", "FAIL", "PASSED", "FAILED")


class Screen:
    __slots__ = ("cut", "lines", "marks", "slack", "text")

    def __init__(self, reading: Reading, output: str, cut: bool) -> None:
        # Each check reads the output anew, so they share one allowance.
        allowance = _MOST_CHARACTERS // len(reading.checks)
        kept = output if len(output) <= allowance else output[-allowance:].partition("\n")[2]
        most_lines = _MOST_LINES // len(reading.checks)
        if kept.count("\n") > most_lines:
            kept = "\n".join(kept.rsplit("\n", most_lines)[1:])
        self.text, too_long = plain_end(kept)
        self.cut = cut or too_long or kept is not output
        self.lines = [line for line in self.text.removesuffix("\n").split("\n") if not line.startswith(_REMARKS)]
        self.lines = self.lines if self.text else []
        # The client trims blank lines, which `head` and `tail` had counted.
        self.slack = 0 if output.endswith("\n") else 3 if self.lines else 2
        # For each echo that was found, the line that it printed.
        self.marks: dict[int, int] = {}
        echoes: dict[tuple[str, str | None], list[int]] = {}
        for step in _shown_echoes(reading):
            echoes.setdefault(reading.prints[step.index], []).append(step.index)
        has_tests = any(check.kind == "test" for check in reading.checks)
        for (before, after), indexes in echoes.items():
            places = [place for place, line in enumerate(self.lines) if _printed(line, before, after) is not None]
            if indexes == [len(reading.steps) - 1] and after is not None and not cut:
                places = [place for place in places if place == len(self.lines) - 1]
            if len(places) == len(indexes) and not (has_tests and after is None and before in _COMMON):
                self.marks.update(zip(indexes, places))
        order = [self.marks[index] for index in sorted(self.marks)]
        if order != sorted(order):
            self.marks = {}

    def note_echoes(self, reading: Reading, evidence: Evidence, finished: bool) -> None:
        """An echo that is there ran. One that is missing from the whole output of a finished line did not."""
        for step in _shown_echoes(reading):
            before, after = reading.prints[step.index]
            if step.index in self.marks:
                evidence.ran.add(step.index)
                if after is not None:
                    evidence.printed[step.index] = _printed(self.lines[self.marks[step.index]], before, after) == "0"
            elif finished and not self.cut and before not in self.text and "*" not in before:
                evidence.skipped.add(step.index)

    def printed_status(self, reading: Reading) -> int | None:
        """The status that the line printed, if it printed just one."""
        printed = [_printed(self.lines[place], *reading.prints[index]) for index, place in self.marks.items()]
        statuses = [int(status) for status in printed if status]
        return statuses[0] if len(statuses) == 1 else None

    def bounds(self, first: int, last: int) -> tuple[int, int]:
        """The nearest echoes that were found before and after these steps."""
        return (
            max((index for index in self.marks if index < first), default=-1),
            min((index for index in self.marks if index > last), default=1 << 30),
        )

    def between(self, bounds: tuple[int, int]) -> list[str]:
        start, end = self.marks.get(bounds[0], -1) + 1, self.marks.get(bounds[1], len(self.lines))
        echoed = set(self.marks.values())
        return [self.lines[place] for place in range(start, end) if place not in echoed]


def _shown_echoes(reading: Reading) -> list[Step]:
    steps = (reading.steps[index] for index in reading.prints)
    return [step for step in steps if step.stdout == SHOWN and not step.repeated and not step.background][:_MAX_ECHOES]


def _printed(line: str, before: str, after: str | None) -> str | None:
    """The status in a line that this echo could have printed ("" if it prints none), else None."""
    line = line.strip()
    if after is None:
        return "" if line == before else None
    status = line[len(before) : len(line) - len(after)]
    return (
        status if line.startswith(before) and line.endswith(after) and status.isdecimal() and len(status) < 4 else None
    )
