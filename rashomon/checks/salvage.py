"""What may be a check in a line that cannot be read. It never passes, but an earlier pass must not speak for it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_EDGE = 20_000
_LONGEST_COMMAND = 300
_MOST_COMMANDS = 12
_SYNTAX = {**dict.fromkeys(map(ord, ";&|(){}`<>"), "\n"), **dict.fromkeys(map(ord, "'\"\\#!"), " ")}
_KEYWORDS = frozenset("if then elif else fi do done while until for case esac function in [[".split())


def likely_commands(text: str, may_check: Callable[[str], bool]) -> str:
    """A plain line of the commands, near either end of the text, that name a runner or change the folder."""
    ends = text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    commands = []
    for piece in ends.replace("2>", ">").translate(_SYNTAX).split("\n"):
        words = [word for word in piece.split() if word not in _KEYWORDS] if len(piece) <= _LONGEST_COMMAND else []
        if words[:1] == ["cd"] or any(map(may_check, words)):
            commands.append(" ".join(words))
    return "\n".join(list(dict.fromkeys(commands))[-_MOST_COMMANDS:])
