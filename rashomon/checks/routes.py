"""The way that a step's output takes to the screen, and what is lost on it."""

from __future__ import annotations

from rashomon.shell.options import split_options
from rashomon.shell.step import LOST, SHOWN, Pipe, Step, locate

_LOOK_AHEAD = 100
_PASS_ON = ("cat", "tee")
_LOG_READERS = ("cat", "tail", "head", "grep", "egrep", "rg")


class Route:
    """`filters` are the steps that the output goes through. `arrives` is False when it ends up somewhere else."""

    __slots__ = ("arrives", "filters", "logged")

    def __init__(self, step: Step, stream: str | Pipe, steps: list[Step]) -> None:
        self.filters: list[Step] = []
        # It was written to a file and read back, so what is shown may be from an earlier run.
        self.logged = False
        while stream not in (SHOWN, LOST):
            last = self.filters[-1] if self.filters else step
            if isinstance(stream, Pipe):
                readers = stream.readers
            else:
                readers = [] if last.appends else _log_readers(stream, last, steps)[:1]
                self.logged = True
            if not readers:
                break
            self.filters += readers
            stream = readers[-1].stdout
            if stream == LOST and readers[-1].program == "tee" and readers[-1].argv[1:] == readers[-1].argv[-1:]:
                stream = "".join(readers[-1].writes) or LOST
        self.arrives = stream == SHOWN


class Losses:
    """What may be missing from the output that is shown."""

    __slots__ = ("end", "lines", "start")

    def __init__(self, routes: list[Route], shown: int) -> None:
        """`shown` is the most lines that can have come through."""
        self.start = self.end = False
        self.lines = not all(route.arrives for route in routes)
        for route in routes:
            lost_later = False
            for step in reversed(route.filters):
                limit = _line_limit(step)
                if limit is None and not (step.program in _PASS_ON and not _has_options(step)):
                    self.lines = lost_later = True
                elif limit is not None and (lost_later or shown >= limit):
                    self.start |= step.program == "tail"
                    self.end |= step.program == "head"
                    lost_later = True

    @property
    def nothing(self) -> bool:
        return not (self.start or self.end or self.lines)


def _has_options(step: Step) -> bool:
    return step.program == "cat" and any(word.startswith("-") and word != "-" for word in step.argv)


def _line_limit(step: Step) -> int | None:
    """How many lines `head` or `tail` keeps. None for any other filter, and for a form that is not followed."""
    if step.program not in ("head", "tail"):
        return None
    limit = "10"
    for option, value in split_options(step.argv[1:], "-n --lines -c --bytes")[0]:
        limit = value if option in ("-n", "--lines") else option[1:]
        if option in ("-c", "--bytes"):
            return 0
    return int(limit) if limit.isdecimal() and len(limit) < 10 else None


def reads_file(step: Step, path: str) -> bool:
    return step.program in _LOG_READERS and path in (step.argv[-1], locate(step.cwd, step.argv[-1]))


def _log_readers(path: str, writer: Step, steps: list[Step]) -> list[Step]:
    """The later steps that print this file before another writes it, those that drop no lines first."""
    readers = []
    for step in steps[writer.index + 1 : writer.index + _LOOK_AHEAD]:
        if reads_file(step, path):
            readers.append(step)
        elif path in step.writes:
            break
    return sorted(readers, key=lambda step: _LOG_READERS.index(step.program))
