"""What the output shows of how a front ended, when the line hid its status."""

from __future__ import annotations

from rashomon.checks.hearing import Heard, is_timed
from rashomon.checks.troubles import sounds_bad
from rashomon.checks.view import View
from rashomon.runners.formats import summarise
from rashomon.runners.runner import FAIL, PASS
from rashomon.runners.unknown import FRONTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.checks.reading import Reading
    from rashomon.checks.screen import Screen

# Each of these ends a failed run with a line of its own, unless it is told to be silent.
_ANNOUNCES_FAILURE = ("make", "gmake", "just", "pnpm", "bun", "task", "mise")
_SILENCERS = ("-s", "--silent", "-q", "--quiet", "--reporter=silent", "--loglevel=silent")
# make says that it leaves a folder after it reports the error.
_ENOUGH_LINES = 3


def front_ending(inner: list[Heard], reading: Reading, screen: Screen, finished: bool) -> str:
    """PASS, FAIL or "" for the front behind which these checks ran."""
    step, front = inner[0].view.step.outermost, inner[0].check.front
    view = View(reading, screen, step, [step.stdout, step.stderr])
    if not front or view.replayed or not view.arrives:
        return ""
    if summarise(FRONTS, view.text).says == FAIL:
        shared = any(
            check.front not in (None, front) and reading.steps[check.step] in view.others for check in reading.checks
        )
        return "" if shared else FAIL
    losses = view.losses
    if not finished or losses.end or losses.lines or is_timed(view) or not any(view.lines):
        return ""
    if any(one.says == PASS and one.summary.closing and not one.check.match for one in inner):
        return PASS
    if losses.start and (front.several or len(view.lines) < _ENOUGH_LINES):
        return ""
    if step.program in _ANNOUNCES_FAILURE and not any(word in _SILENCERS for word in step.argv):
        return "" if sounds_bad(view.lines[-_ENOUGH_LINES:]) else PASS
    # With nothing cut, a script that could not be read is taken at the word of a summary that ends it.
    return PASS if losses.nothing and front.scripts is None and inner[0].says == PASS else ""


def passed_in_silence(one: Heard, inner: list[Heard]) -> bool:
    """For `vitest run && tsc`: a silent step added no complaint after the summary of the step before it."""
    match, losses = one.check.match, one.view.losses
    if not match or not match.silent or one.summary.says or losses.end or losses.lines or one.view.replayed:
        return False
    after_a_pass = any(other.says == PASS and other.check.step < one.check.step for other in inner)
    return after_a_pass and not sounds_bad(one.view.lines)
