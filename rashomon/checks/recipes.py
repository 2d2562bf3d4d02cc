"""What make and just have in common: recipes that run after their prerequisites, one shell for each line."""

from __future__ import annotations

from rashomon.checks.front import Script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MAX_RECIPES = 100


class Recipe:
    __slots__ = ("after", "before", "doubtful", "lines", "one_shell")

    def __init__(self) -> None:
        self.before: list[str] = []
        self.after: list[str] = []
        self.lines: list[str] = []
        self.one_shell = False
        # It is written in a way that is not followed here, such as under `ifeq`.
        self.doubtful = False


def scripts_of(
    recipes: dict[str, Recipe], goals: list[str], folder: str | None, expand: Callable[[str, str], str]
) -> list[Script] | None:
    """The lines that the goals run, in order, or None if that cannot be told. `expand` gets a line and its target."""
    order: list[str] = []
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name in recipes and name not in seen and len(seen) <= _MAX_RECIPES:
            seen.add(name)
            for other in recipes[name].before:
                visit(other)
            order.append(name)
            for other in recipes[name].after:
                visit(other)

    for goal in goals:
        visit(goal)
    if not seen.issuperset(goals) or len(seen) > _MAX_RECIPES or any(recipes[name].doubtful for name in order):
        return None
    scripts = []
    for name in order:
        lines = [expand(line, name) for line in recipes[name].lines]
        for line in ["\n".join(lines)] if recipes[name].one_shell else lines:
            command = line.lstrip("@-+ \t")
            scripts.append(Script(command, folder, ignored="-" in line[: len(line) - len(command)]))
    return scripts
