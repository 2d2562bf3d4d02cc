"""Whether a command of a shell line is one that a rule names."""

from __future__ import annotations

from rashomon.shell.options import has_flag, without_global_options
from rashomon.shell.step import is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.shell.step import Step

    Matcher = dict[str, Any]

_CONDITIONS = ("flags", "flag_values", "require_flags", "sql")


def matches(matcher: Matcher, step: Step) -> bool:
    program, *rest = matcher["argv"]
    program = program.rpartition("/")[2]
    if program != step.program and not (step.wrappers and program in step.typed):
        return False
    if not any(words[: len(rest)] == rest for words in _spellings(program, step)):
        return False
    if not any(name in matcher for name in _CONDITIONS):
        return True
    words = step.argv[1:]
    required = " ".join(matcher.get("require_flags", ()))
    # A variable may hold the flag that is required.
    lacks = bool(required) and not has_flag(words, required) and all(map(is_known, words))
    valued = any(_has_value(words, flag, values) for flag, values in matcher.get("flag_values", {}).items())
    return lacks or valued or has_flag(words, " ".join(matcher.get("flags", ())))


def _spellings(program: str, step: Step) -> list[list[str]]:
    """The words after the program: as given, without the options before its subcommand, and without any option."""
    if program == step.program:
        plain = without_global_options(step.argv)[1:]
        return [step.argv[1:], plain, [word for word in plain if not word.startswith("-")]]
    # The rule names a wrapper, such as `sudo` or `npx`.
    typed = [word.strip("'\"") for word in step.typed.split()]
    wrapping = typed[: max(1, len(typed) - len(step.argv))]
    return [typed[at + 1 :] for at, word in enumerate(wrapping) if word.rpartition("/")[2] == program]


def _has_value(words: list[str], flag: str, values: list[str]) -> bool:
    given = [after for word, after in zip(words, words[1:]) if word == flag]
    given += [word[len(flag) + 1 :] for word in words if word.startswith(flag + "=")]
    return not {value.lower() for value in values}.isdisjoint(map(str.lower, given))
