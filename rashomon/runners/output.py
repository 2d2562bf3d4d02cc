"""Read a run's output."""

from __future__ import annotations

from rashomon.runners.formats import summarise
from rashomon.runners.runner import FAIL, PASS, TEST, Match, Summary
from rashomon.runners.templates import search
from rashomon.runners.terminal import plain_end


def read(match: Match, text: str) -> Summary:
    """What the output of this run says."""
    layout = match.runner.output if match.kind == TEST else match.runner.build_output
    text, cut = plain_end(text)
    summary = summarise(layout, text)
    if layout.refine:
        layout.refine(summary, text, match.arguments)
    if match.uncaptured and summary.says == FAIL and summarise(layout, _last_lines(text)).says == PASS:
        summary = Summary()  # a passing test may have printed the failure
    if match.fails_late and layout.coverage and not any(search(line, text) for line in layout.coverage):
        summary.closing = False  # a missed threshold would stand just above what is in sight
    return _of_the_end_only(summary) if cut else summary


def read_any(text: str) -> Summary:
    """What output says when its runner is unknown."""
    from rashomon.runners.unknown import guess  # it loads every family

    text, cut = plain_end(text)
    return _of_the_end_only(guess(text)) if cut else guess(text)


def _last_lines(text: str) -> str:
    """Enough for a summary and the lines that a runner prints right before it."""
    return "\n".join(text.rstrip().rsplit("\n", 3)[-3:])


def _of_the_end_only(summary: Summary) -> Summary:
    """The caller takes the output for whole, so drop what only the whole output could show."""
    if summary.says != FAIL and not summary.closing:
        summary.says = ""
    summary.ended = summary.failing_complete = False
    return summary
