"""A shell line to its steps and its checks. Every shell call comes through here, so little is imported."""

from __future__ import annotations

from rashomon.runners.programs import PROGRAMS, program_name
from rashomon.shell.plan import PASSED, Evidence, Plan, fates
from rashomon.shell.scope import Scope
from rashomon.shell.step import Step
from rashomon.shell.syntax import Unreadable
from rashomon.shell.walk import Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.checks.check import Check
    from rashomon.checks.finder import Finder

# Programs that run a project's own scripts.
_FRONTS = frozenset(
    "npm pnpm yarn bun make gmake just turbo nx lerna bazel bazelisk mise task poe rake composer deno moon invoke "
    "sbt cabal stack lein dune meson rebar3 "
    "hatch pdm pixi pipenv rye devbox npm-run-all run-s run-p concurrently sh bash zsh dash node python".split()
)
# The checks of a line share this many states for each question about its flow.
_STATES = 40_000
_PUNCTUATION = dict.fromkeys(map(ord, "._+-"))
_SETTING_UP = ("cd", "pushd", "export", "set", "source", ".")


class Reading:
    __slots__ = ("checks", "plan", "prints", "problem", "steps", "trapped", "watched")

    def __init__(self, walk: Walk, plan: Plan, problem: str = "") -> None:
        self.steps = [] if problem else walk.steps
        self.checks: list[Check] = []
        # Why the line could not be read.
        self.problem = problem
        self.plan = plan
        self.prints, self.watched, self.trapped = walk.prints, walk.watched, walk.trapped

    @property
    def readable(self) -> bool:
        return not self.problem

    @property
    def program(self) -> str:
        """The base name of the first real program, or "" if that is not a plain word."""
        name = self._first().program
        return name if len(name) <= 64 and name.isascii() and name.translate(_PUNCTUATION).isalnum() else ""

    @property
    def argument_count(self) -> int:
        return len(self._first().argv[1:])

    def _first(self) -> Step:
        typed = [step for step in self.steps if step.argv and step.mask != "$(...)"]
        return next((step for step in typed if step.program not in _SETTING_UP), typed[0] if typed else Step([], None))

    def fates(self, step: Step, evidence: Evidence) -> set[str]:
        return fates(self.plan, self.watched, step.index, evidence, _STATES // (len(self.checks) + 2))

    def evidence(self, exit_code: int | None) -> Evidence:
        evidence = Evidence(None if self.trapped else exit_code)
        # Claude Code runs a line where bash ignores `set -e`, even in a subshell. Only a new shell obeys it.
        evidence.errexit_ignored = True
        return evidence

    def succeeded(self, step: Step, exit_code: int | None) -> bool:
        """Whether the step surely ran and succeeded, given the line's exit status."""
        return self.fates(step, self.evidence(exit_code)) == {PASSED}


def read_command(command: str, cwd: str, disk: bool = True, taught: list[dict[str, Any]] | None = None) -> Reading:
    """Never raises. Without `disk`, no file is read. `taught` holds the person's own commands and their kinds."""
    finder: Finder | None = None

    def opener(walk: Walk, step: Step) -> Plan | None:
        nonlocal finder
        name = program_name(step.argv[0])
        if not (taught or name in PROGRAMS or name in _FRONTS or "/" in step.argv[0] or name.endswith(".sh")):
            return None
        from rashomon.checks.finder import Finder

        finder = finder or Finder(cwd, disk, taught or [])
        return finder.open(walk, step)

    walk = Walk(opener, disk)
    try:
        scope = Scope(cwd if cwd.startswith("/") else None, disk)
        reading = Reading(walk, walk.text(command, scope, Step([], None)))
        if finder:
            finder.finish(reading)
    except Unreadable as error:
        return Reading(walk, Plan("list"), str(error))
    except RecursionError:
        return Reading(walk, Plan("list"), "it is nested too deeply")
    return reading
