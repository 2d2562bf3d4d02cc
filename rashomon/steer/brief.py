"""What a session is told about its project at the start. Each line names the file that it came from."""

from __future__ import annotations

import os

from rashomon.model import count
from rashomon.spec import find, load, manifests
from rashomon.steer import layout, wording
from rashomon.worktree.locate import find_tree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rashomon.spec.load import Spec
    from rashomon.store.home import Store

    Quote = Callable[[str], str]

_INSTRUCTIONS = (
    *("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"),
    *("CONTRIBUTING.md", ".github/CONTRIBUTING.md", ".github/copilot-instructions.md", ".cursorrules"),
)
_MANIFESTS = (
    *("go.mod", "go.work", "Cargo.toml", "package.json", "deno.json", "pyproject.toml", "setup.py", "setup.cfg"),
    *("requirements.txt", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs"),
    *("Package.swift", "CMakeLists.txt", "Makefile", "justfile"),
)
# In bytes. Six such lines fit in one note.
_LONGEST_LIST = 190
LONGEST_QUOTE = 60
_MOST_LEVELS = 16


def lines(folder: str, store: Store, spec: Spec | None = None) -> list[str]:
    """For a note: only the lines that have something to say. A hook passes its session's `spec`."""
    found = sections(folder, store, lambda text: wording.quote(text, LONGEST_QUOTE), spec)
    return [f"{name}: {text}" for name, text in found.items() if text]


def sections(folder: str, store: Store, quote: Quote, spec: Spec | None = None) -> dict[str, str]:
    """Each part of the brief, "" where nothing was found. Paths are from the root of the work tree."""
    folder = os.path.realpath(folder)
    spec = spec or load.for_folder(store, folder)
    root = find_tree(folder).root
    here = folder[len(root) :].strip("/")
    upward = _upward(here)
    packages, whole = layout.packages(folder)
    inner = [os.path.join(here, name) for name, mark in packages.items() if mark != "__init__.py" and name != "."]
    return {
        "instructions": _listed([quote(path) for path in _present(root, upward, _INSTRUCTIONS)]),
        "build": _listed([quote(path) for path in _present(root, [*upward, *inner[:8]], _MANIFESTS)]),
        "tests": _listed(_declared_tests(spec, quote) or _inferred_tests(root, upward, quote)),
        "spec": _spec(spec, quote),
        "task": _task(spec, quote),
        "packages": _packages(here, packages, whole, quote),
    }


def _upward(here: str) -> list[str]:
    """A folder and those above it, down to "" for the root."""
    parts = here.split("/") if here else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)][:_MOST_LEVELS]


def _present(root: str, folders: list[str], names: tuple[str, ...]) -> list[str]:
    paths = (os.path.join(folder, name) for folder in folders for name in names)
    return [path for path in paths if os.path.isfile(f"{root}/{path}")]


def _listed(items: list[str]) -> str:
    """As many as fit, and a count of the rest."""
    shown = 1
    while shown < len(items) and len(", ".join(items[: shown + 1]).encode()) <= _LONGEST_LIST:
        shown += 1
    return ", ".join(items[:shown]) + f" and {len(items) - shown} more" * (len(items) > shown)


def _declared_tests(spec: Spec, quote: Quote) -> list[str]:
    if not spec.gates:
        return []
    from rashomon.spec.gates import command_of

    return [f"{quote(command_of(spec, gate))} (from the trusted spec)" for gate in spec.gates if gate["kind"] == "test"]


def _inferred_tests(root: str, upward: list[str], quote: Quote) -> list[str]:
    """Those of the nearest folder that has any."""
    for folder in upward:
        start = os.path.join(root, folder)
        found = manifests.proposed_gates(start) if folder == upward[0] else manifests.proposed_in(start, "")
        said = []
        for gate in (gate for gate in found if gate.kind == "test"):
            place, name = os.path.join(folder, gate.dir).rstrip("/"), os.path.basename(gate.source)
            # A manifest's name is one of our own words; a folder's is the repository's.
            said.append(f"{quote(gate.command)}{f' in {quote(place)}' if place else ''} (inferred from {name})")
        if said:
            return said
    return []


def _spec(spec: Spec, quote: Quote) -> str:
    if spec.status == load.ABSENT:
        return ""
    holds = f": {count(len(spec.rules), 'rule')}, {count(len(spec.gates), 'gate')}" if spec.trusted else ""
    return f"{quote(os.path.join(spec.base, find.SPEC))} ({spec.status}{holds})"


def _task(spec: Spec, quote: Quote) -> str:
    task = spec.task
    return f"{quote(task['id'])}, goal {quote(task['goal'])} (from {find.TASK})" if task else ""


def _packages(here: str, packages: dict[str, str], whole: bool, quote: Quote) -> str:
    named = [quote(os.path.normpath(os.path.join(here, name))) for name in packages if not wording.holds_token(name)]
    marks = ", ".join(dict.fromkeys(packages.values()))
    return f"{_listed(named)} (from {marks}{'' if whole else '; not every folder was read'})" if named else ""
