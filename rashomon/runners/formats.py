"""How a runner's output is laid out, and the one reader that turns such a description into a Summary."""

from __future__ import annotations

from rashomon.runners.runner import EMPTY, FAIL, PASS, Summary
from rashomon.runners.templates import Hit, Template, search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rashomon.runners.arguments import Arguments

    Templates = tuple[str, ...]
    Run = list[tuple[str, Hit]]  # the lines of one run, each with its role


class Format:
    """The lines that tell how a run went, as templates (see templates.py), by their role.

    A pass or an empty run counts only once a line ends the run: one of `final`, `empty` or `ends`. Some runners have
    no last line (`open_ended`); there each line speaks for its own part of the run.
    """

    def __init__(
        self,
        *,
        results: Templates = (),
        final: Templates = (),
        required: Templates = (),
        empty: Templates = (),
        ends: Templates = (),
        failed: Templates = (),
        broken: Templates = (),
        hints: Templates = (),
        progress: Templates = (),
        ran: Templates = (),
        doubts: Templates = (),
        coverage: Templates = (),
        open_ended: bool = False,
        adds_up: bool = False,
        closing: bool = True,
        distinctive: bool = False,
        refine: Callable[[Summary, str, Arguments], None] | None = None,
    ) -> None:
        self.roles = {  # a line takes the first role that fits it
            "broken": broken,  # a failure that lies in no test file: a crash, a coverage threshold
            "failed": failed,
            "empty": empty,
            "required": required,  # a tally of files, without which the results prove no pass
            "result": results,  # says what its counts say; without counts, a pass
            "final": final,  # a result that ends the run
            "end": ends,  # ends the run and says nothing more
            "progress": progress,  # the run goes on, so what came before was not its end
            "ran": ran,  # shows that tests ran, so that "0 failed" is a pass even with the other counts cut off
            "hint": hints,  # a failure unless a result follows, since a test may log such a line or be retried
        }
        self.doubts = doubts  # a passing summary proves nothing beside such a line
        self.coverage = coverage  # the end of a coverage report, if its verdict is printed before the summary
        self.open_ended = open_ended
        self.adds_up = adds_up  # a result is printed for each part of the run; otherwise the last is the runner's own
        self.closing = closing  # a failed run never ends with lines that read as a pass
        self.distinctive = distinctive  # safe to look for in the output of an unknown program
        self.refine = refine  # for what templates cannot say; changes the summary
        self._templates: list[tuple[str, Template]] = []

    def templates(self) -> list[tuple[str, Template]]:
        """Each with its role. They are taken apart at first use, since a hook needs few of the formats."""
        if not self._templates:
            self._templates = [(role, Template(line)) for role, lines in self.roles.items() for line in lines]
        return self._templates


def summarise(layout: Format, text: str, guessing: bool = False) -> Summary:
    """What `text` says. When `guessing` the runner, lines that any program might print are left out."""
    lines = _lines(layout, text, guessing)
    if not lines:
        return Summary()
    runs, rest = _split(layout, lines)
    judged = [_judge(layout, run) for run in runs]
    rest_says, rest_passed = _judge(layout, rest)
    said = {says for says, _ in judged}
    roles = {role for role, _ in lines}
    finished = bool(runs) and all(role in ("failed", "broken", "empty") for role, _ in rest)
    # After a run that ended, a lone hint may be a line of the next program.
    failed_unfinished = rest_says == FAIL and not guessing and (not runs or any(hit.counts for _, hit in rest))
    doubted = any(search(template, text) for template in layout.doubts)

    summary = Summary()
    if FAIL in said or roles & {"failed", "broken"} or failed_unfinished:
        summary.says = FAIL
    elif finished and not doubted and not (layout.roles["required"] and "" in said):
        summary.says = PASS if PASS in said else EMPTY if EMPTY in said else ""
    summary.ended = finished and not layout.open_ended
    # In the cut output of a run in parts, an earlier part may have had tests.
    summary.closing = layout.closing and (summary.says == PASS or (summary.says == EMPTY and not layout.adds_up))
    summary.counts = with_sum([passed for _, passed in judged] + [0 if guessing else rest_passed])
    if summary.says == FAIL:
        _name_failing_files(summary, layout, lines, bool(runs))
    return summary


def _lines(layout: Format, text: str, guessing: bool) -> Run:
    found: dict[int, tuple[str, Hit]] = {}
    for role, template in layout.templates():
        if template.clue in text and not (guessing and role == "hint"):
            for hit in template.search(text):
                found.setdefault(hit.position, (role, hit))
    return [found[position] for position in sorted(found)]


def with_sum(counts: list[int]) -> tuple[int, ...]:
    counts = [count for count in counts if count]
    return (*counts, sum(counts)) if len(counts) > 1 else tuple(counts)


def _split(layout: Format, lines: Run) -> tuple[list[Run], Run]:
    """The runs that ended (a script may start the runner several times), and the lines after the last of them."""
    runs: list[Run] = []
    rest: Run = []
    for role, hit in lines:
        rest.append((role, hit))
        ends = role in ("final", "end") or (role == "empty" and not layout.adds_up)
        if ends or (layout.open_ended and role in ("result", "empty")):
            # An end with nothing before it is a cut run only at the start; later it is another program's line.
            if role != "end" or len(rest) > 1 or not runs:
                runs.append(rest)
            rest = []
    return runs, rest


def _judge(layout: Format, run: Run) -> tuple[str, int]:
    """What one run says, and how many tests passed in it."""
    results = [hit for role, hit in run if role in ("result", "final", "required")]
    if not layout.adds_up:
        results = list({hit.template: hit for hit in results}.values())
    of_tests = [hit for hit in results if hit.template not in layout.roles["required"]]
    counted = [hit for hit in of_tests if hit.counts]
    if any("passed" in hit.counts for hit in counted):
        passed = _sum("passed", counted)
    else:
        passed = max(0, _sum("total", counted) - _sum("skipped", counted) - _sum("failed", counted))
    roles = {role for role, _ in run}
    if _sum("failed", results) or ("hint" in roles and not results):
        return FAIL, passed
    if "empty" in roles and not passed:
        return EMPTY, 0
    lacks_a_line = layout.roles["required"] and "required" not in roles
    if not of_tests or lacks_a_line:
        return "", passed
    if counted and not any(hit.counts.keys() & {"passed", "total"} for hit in counted):
        return (PASS if "ran" in roles else ""), passed
    return (EMPTY if counted and not passed else PASS), passed


def _sum(name: str, hits: list[Hit]) -> int:
    return sum(hit.counts.get(name, 0) for hit in hits)


def _name_failing_files(summary: Summary, layout: Format, lines: Run, summed_up: bool) -> None:
    naming = [hit for _, hit in lines if hit.file]
    summary.failing_files = tuple(dict.fromkeys(hit.file for hit in naming))
    if layout.roles["required"]:
        named, failures = len(summary.failing_files), [hit for role, hit in lines if role == "required"]
    else:
        named, failures = len({hit.line for hit in naming}), [hit for _, hit in lines]
    broken = any(role == "broken" for role, _ in lines)
    summary.failing_complete = summed_up and not broken and 0 < _sum("failed", failures) <= named
