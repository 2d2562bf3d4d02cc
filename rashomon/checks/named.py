"""A runner that is known by name alone is read as a front whose script cannot be opened."""

from __future__ import annotations

from rashomon.checks.front import Front
from rashomon.runners.named import NAMED
from rashomon.runners.programs import program_name
from rashomon.shell.step import Step

_NO_RUN = frozenset(
    "--help -h --version -version --list --init --no-run --dryrun init help report clean show-env bootstrap "
    "generate".split()
)
_SELECTING = ("filter", "grep", "match", "include", "exclude", "tag", "name", "only", "skip", "package", "lib")


def named_front(step: Step) -> Front | None:
    words = [program_name(step.argv[0]), *(word for word in step.argv[1:] if not word.startswith("+"))]
    length = next((length for length in (3, 2, 1) if " ".join(words[:length]) in NAMED), 0)
    command, arguments = " ".join(words[:length]), words[length:]
    if not command or not _NO_RUN.isdisjoint(arguments):
        return None
    toolchain, kind = NAMED[command]
    asks = any(word.startswith(("--print", "--explain", "--watch=true")) or word in ("-V", "-vV") for word in arguments)
    if asks or (kind == "test" and "--dry-run" in arguments):
        return None
    front = Front(command, "", toolchain, step.cwd)
    front.kind, front.several = kind, True
    front.filters = [word for word in arguments if word[:1] != "-" or any(part in word for part in _SELECTING)]
    # doctest passes in silence whether or not it found an example.
    front.status_counts = command != "python -m doctest"
    return front
