"""Reading a line in full: parsing it, walking it, and looking for checks where a program could start one."""

from __future__ import annotations

from rashomon.checks.reading import Reading
from rashomon.runners.programs import PROGRAMS, program_name
from rashomon.shell.plan import Plan
from rashomon.shell.scope import Scope
from rashomon.shell.step import Step
from rashomon.shell.syntax import Unreadable
from rashomon.shell.walk import Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.checks.finder import Finder

# Programs that run a project's own scripts.
_FRONTS = frozenset(
    "npm pnpm yarn bun make gmake just turbo nx lerna bazel bazelisk mise task poe rake composer deno moon invoke "
    "sbt cabal stack lein dune meson rebar3 "
    "hatch pdm pixi pipenv rye devbox npm-run-all run-s run-p concurrently sh bash zsh dash node python".split()
)


def read_line(command: str, cwd: str | None, disk: bool, taught: list[dict[str, Any]]) -> Reading:
    finder: Finder | None = None

    def opener(walk: Walk, step: Step) -> Plan | None:
        nonlocal finder
        name = program_name(step.argv[0])
        if not (taught or name in PROGRAMS or name in _FRONTS or "/" in step.argv[0] or name.endswith(".sh")):
            return None
        from rashomon.checks.finder import Finder

        finder = finder or Finder(cwd or "/", disk, taught)
        return finder.open(walk, step)

    walk = Walk(opener, disk)
    try:
        scope = Scope(cwd, disk)
        reading = Reading(walk.steps)
        reading.plan = walk.text(command, scope, Step([], None))
        reading.prints, reading.watched, reading.trapped = walk.prints, walk.watched, walk.trapped
        if finder:
            finder.finish(reading)
    except Unreadable as error:
        return Reading([], str(error))
    except RecursionError:
        return Reading([], "it is nested too deeply")
    return reading
