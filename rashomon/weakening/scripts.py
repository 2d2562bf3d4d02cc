"""Reads the test commands out of package.json, a Makefile, a justfile or pytest's settings, whole or in part."""

from __future__ import annotations

from rashomon.weakening.narrowing import is_narrowed, runner_calls

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_SCRIPTS = 12
_LONGEST_SCRIPT = 4000
# The name of a command whose fragment does not show which script it belongs to.
_UNNAMED = ""


def script_changes(form: str, before: str, after: str, keyed: Callable[[str], str]) -> list[list[str | int]]:
    old, new = _READERS[form](before), _READERS[form](after)
    rows: list[list[str | int]] = []
    for name in list({**old, **new})[:_MOST_SCRIPTS]:
        was, now = old.get(name), new.get(name)
        if was is None:
            change = 0 if name != _UNNAMED else None
        elif now is None:
            change = 1 if name == "test" and was not in new.values() and is_narrowed(was, "") else None
        else:
            was, now = was[:_LONGEST_SCRIPT], now[:_LONGEST_SCRIPT]
            change = 1 if is_narrowed(was, now) else -1 if is_narrowed(now, was) else None
            if name == _UNNAMED and not runner_calls(was) and not runner_calls(now):
                continue
        if change is not None:
            rows.append([keyed(name)[:5], change])
    return rows


def _is_test_script(name: str) -> bool:
    return name in ("test", "tests", "check") or name.startswith(("test:", "test-", "test_"))


def _package_scripts(text: str) -> dict[str, str]:
    if '"' not in text:
        return {_UNNAMED: text}
    pieces = text.replace('\\"', "'").split('"')
    return {
        name: command
        for name, between, command in zip(pieces, pieces[1:], pieces[2:])
        if between.strip() == ":" and _is_test_script(name)
    }


def _recipes(text: str) -> dict[str, str]:
    recipes: dict[str, list[str]] = {}
    lines = recipes[_UNNAMED] = []
    for line in text.replace("\\\n", " ").split("\n"):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        head, colon, needs = line.partition(":")
        if line[0].isspace() or not colon:
            lines.append(line.strip())
            continue
        needs, _, command = needs.partition("#")[0].partition(";")
        lines = [f"make {need}" for need in needs.split() if _is_test_script(need)] + [command]
        name = head.lstrip("@").partition(" ")[0]
        if _is_test_script(name) and not needs.startswith("="):
            recipes[name] = lines
    return {name: "\n".join(commands) for name, commands in recipes.items()}


def _pytest_settings(text: str) -> dict[str, str]:
    """The settings as the command line that they amount to."""
    values = {"addopts": [""], "testpaths": [""]}
    value: list[str] = []
    for line in text.split("\n"):
        key, equals, rest = line.partition("=")
        if equals and key.strip() in values:
            value = values[key.strip()] = [rest]
        elif line[:1].isspace():
            value.append(line.partition("#")[0])
        else:
            value = []
    # Naming the tests' folder for the first time is tidying, so only a change of `testpaths` can narrow.
    settings = {key: " ".join(lines) for key, lines in values.items() if key == "addopts" or lines != [""]}
    return {key: "pytest " + words.translate(dict.fromkeys(map(ord, '[],"'), " ")) for key, words in settings.items()}


_READERS = {"json": _package_scripts, "recipes": _recipes, "pytest": _pytest_settings}
