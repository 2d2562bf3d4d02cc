"""The part of a line's output that can be one step's, and who else may have written in it."""

from __future__ import annotations

from rashomon.checks.routes import Losses, Route, reads_file
from rashomon.shell.step import SHOWN, Pipe, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.checks.reading import Reading
    from rashomon.checks.screen import Screen

# These can print a summary that was stored somewhere.
_REPLAYERS = frozenset("cat tail head less more bat tac grep egrep rg sed awk jq gh curl docker kubectl ssh".split())
_SOURCE_ENDINGS = tuple(
    ".py .js .jsx .mjs .ts .tsx .go .rs .rb .java .kt .swift .c .h .cc .cpp .cs .php .ex .exs .toml .mod .css /".split()
)
_FINDS_A_SUMMARY = ("pass", "fail", "ok", "log", ".txt", ".out", "-v", "-a", "-b", "-c")
# What make says when `head` has closed the pipe on a recipe. No check failed.
_CUT_OFF = ("] Broken pipe", "] Broken pipe: 13", "] Error 141")
_MOST_NEIGHBOURS = 300
_QUIET = frozenset("cd pushd popd export set source . true : mkdir rm cp mv touch sleep exit [ test wait unset".split())


class View:
    __slots__ = ("bounds", "lines", "losses", "others", "replayed", "routes", "step")

    def __init__(self, reading: Reading, screen: Screen, step: Step, streams: list[str | Pipe]) -> None:
        self.step = step
        self.routes = [Route(step, stream, reading.steps) for stream in dict.fromkeys(streams)]
        own = [step, *(reader for route in self.routes for reader in route.filters)]
        self.bounds = screen.bounds(step.index, max(member.index for member in own))
        self.lines = screen.between(self.bounds)
        self.losses = Losses(self.routes, len(self.lines) + screen.slack)
        if self.losses.end:
            self.lines = [line for line in self.lines if not line.endswith(_CUT_OFF)]
        self.losses.start |= screen.cut
        self.losses.end |= screen.cut
        neighbours = reading.steps[self.bounds[0] + 1 : self.bounds[1]]
        fed = {reader.index for s in reading.steps if isinstance(s.stdout, Pipe) for reader in s.stdout.readers}
        # The steps whose words may stand among these lines. A filter only passes on those of another.
        self.others = [
            other
            for other in neighbours[:_MOST_NEIGHBOURS]
            if other not in own and other.index not in fed and _may_print(other, step, reading.steps)
        ]
        logs = [stream for s in own for stream in (s.stdout, s.stderr, *s.writes) if isinstance(stream, str) and stream]
        self.replayed = len(neighbours) > _MOST_NEIGHBOURS or any(
            _replays(other) and not any(reads_file(other, log) for log in logs) for other in self.others
        )
        for other in self.others:
            if other.index not in screen.marks:
                self._drop(_says(other), other.repeated or other.program != "echo")

    def _drop(self, said: list[str], every_time: bool) -> None:
        """Take out what another step said. A runner may say the same (`OK`), so only the last such line goes."""
        waiting = {line.strip() for line in said} - {""}
        for place in reversed(range(len(self.lines) if waiting else 0)):
            line = self.lines[place].strip()
            if line in waiting:
                del self.lines[place]
                if not every_time:
                    waiting.remove(line)

    @property
    def arrives(self) -> bool:
        return any(route.arrives for route in self.routes)

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


def _may_print(other: Step, step: Step, steps: list[Step]) -> bool:
    if not other.argv or other.program in _QUIET or _encloses(other, step) or _encloses(step, other):
        return False
    if other.program == "sed" and other.writes:
        return False
    return other.stdout == SHOWN or Route(other, other.stdout, steps).arrives or other.effect != "reads"


def _encloses(front: Step, step: Step | None) -> bool:
    while step and step is not front:
        step = step.front
    return step is front


def _replays(step: Step) -> bool:
    """Whether a step can print text from elsewhere, which may be the summary of another run."""
    words = " ".join(step.argv[1:])
    if step.program == "git":
        return not {"log", "show"}.isdisjoint(step.argv) and "--oneline" not in step.argv
    if step.program in ("echo", "printf"):
        is_variable = words.startswith("$") and words[1:].isidentifier()
        return "$(" in words or is_variable or ("%" in words and len(step.argv) > 3)
    if step.program.startswith(("python", "node")):
        script = words + step.stdin
        return "pass" in script and ("print" in script or "console.log" in script)
    if step.program in ("grep", "egrep", "rg") and not any(word in words.lower() for word in _FINDS_A_SUMMARY):
        return False
    return step.program in _REPLAYERS and not step.stdin and not step.argv[-1].endswith(_SOURCE_ENDINGS)


def _says(step: Step) -> list[str]:
    """The lines that a step prints from its own words."""
    if step.program == "cat":
        return step.stdin.split("\n")
    if step.program not in ("echo", "printf"):
        return []
    words = [word for word in step.argv[1:] if word not in ("-e", "-n")]
    texts = [" ".join(words), *words]
    if step.program == "printf" and len(words) == 2:
        texts.append(words[0].replace("%d", "%s").replace("%s", words[1]))
    return [line for text in texts for line in text.replace("\\n", "\n").replace("\\t", "\t").split("\n")]
