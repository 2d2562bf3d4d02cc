"""Split a runner's arguments into flags and operands."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.runners.runner import Runner


class Arguments:
    """A command's words after its program."""

    __slots__ = ("flags", "operands", "leading")

    def __init__(self) -> None:
        self.flags: list[tuple[str, str]] = []  # each with its value, or ""
        self.operands: list[str] = []
        self.leading: list[str] = []  # the flags that stand before the first operand

    def given(self, listed: str) -> list[tuple[str, str]]:
        """The flags that match a list in the notation of `Runner`."""
        names = listed.split()
        prefixes = tuple(name[:-1] for name in names if name.endswith("*"))
        return [
            (flag, value)
            for flag, value in self.flags
            if f"{flag}={value}" in names or (value != "false" and (flag in names or flag.startswith(prefixes)))
        ]

    def values(self, listed: str) -> list[str]:
        return [value for _, value in self.given(listed)]


def parse(words: list[str], runner: Runner) -> Arguments:
    """Sort `words`, knowing which flags take a value. The value of an unknown flag passes for an operand."""
    valued = set(f"{runner.valued} {runner.filters} {runner.directory}".split())
    optional = runner.optional.split()
    arguments = Arguments()
    rest = words[::-1]
    while rest:
        word = rest.pop()
        if word == "--" or word.startswith("+"):  # `cargo +nightly test -- --nocapture`
            continue
        if not word.startswith("-") or word == "-":
            arguments.operands.append(word)
            continue
        for flag, value in _flags(word, valued, runner.clusters):
            if value is None and rest:
                offered = flag in optional and not rest[-1].startswith("-")
                if flag in valued or offered or rest[-1] in ("true", "false"):
                    value = rest.pop()
            arguments.flags.append((flag, value or ""))
            if not arguments.operands:
                arguments.leading.append(flag)
    return arguments


def _flags(word: str, valued: set[str], clusters: bool) -> list[tuple[str, str | None]]:
    """The flags in one word, each with the value that is joined to it, if any."""
    if word.startswith("--") or not clusters:
        flag, equals, value = word.partition("=")
        return [(flag, value if equals else None)]
    flags: list[tuple[str, str | None]] = []
    for index, letter in enumerate(word[1:], 2):
        if "-" + letter in valued:
            return [*flags, ("-" + letter, word[index:].removeprefix("=") or None)]
        flags.append(("-" + letter, None))
    return flags
