"""A project's history of checks, and the gates learned from it.

The file has a line for each check and session. It is no cache: losing it would make a turn easier to verify.
"""

from __future__ import annotations

import os

from rashomon import files, jsonio
from rashomon.store.home import place_name
from rashomon.verdict.runs import is_whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Run
    from rashomon.store.home import Store

SUFFIX = ".gates.jsonl"
DAY_MS = 86_400_000
_WINDOW_MS = 30 * DAY_MS
_SESSIONS_NEEDED = 2
_LONGEST = 32 << 10
_LIMIT = 1 << 20
_KEPT = ("runner", "kind", "toolchain", "label", "rerun")
_MANIFESTS = "package.json pyproject.toml setup.cfg tox.ini requirements.txt requirements-dev.txt Gemfile Makefile"


def path_of(store: Store, project: str) -> str:
    return store.path("projects", place_name(project) + SUFFIX)


def read(store: Store, project: str) -> list[Run]:
    """Each row is shaped like a run at the root of its package, with its `session` and time."""
    rows = []
    for line in (files.read(path_of(store, project), _LIMIT, -_LIMIT) or b"").splitlines():
        try:
            row = jsonio.loads(line) if line.endswith(b"}") else {}
            if all(isinstance(row[name], str) for name in ("runner", "kind", "dir", "session")) and row["at"] > 0:
                rows.append(row)
        except (ValueError, KeyError, TypeError):
            continue
    return rows


def learned(rows: list[Run], now: int) -> list[Run]:
    """The newest row of each check that two sessions have run within thirty days."""
    families: dict[tuple[str, ...], dict[str, Run]] = {}
    for row in sorted(rows, key=lambda row: row["at"]):
        if now - row["at"] <= _WINDOW_MS:
            seen = families.setdefault(family_of(row), {})
            seen.pop(row["session"], None)
            seen[row["session"]] = row
    return [list(seen.values())[-1] for seen in families.values() if len(seen) >= _SESSIONS_NEEDED]


def family_of(run: Run) -> tuple[str, ...]:
    return run["runner"], run["kind"], package_of(run)


def package_of(run: Run) -> str:
    """A run that had no disk to look at knows only its folder."""
    return str(run.get("package", run.get("dir", "") if "fingerprint" not in run else ""))


def learn(store: Store, project: str, session: str, run: Run, at: int) -> bool:
    """Add a run to the history, if it is a whole test or build of its package. Returns whether it was news."""
    package = package_of(run)
    counts = run["kind"] in ("test", "build") and run.get("outcome") in ("pass", "fail", "hidden")
    at_root = run.get("paths") or run.get("dir", "") == package
    if not (counts and at_root and is_whole(run)) or run.get("elsewhere") or run.get("stashed") or "gates" in run:
        return False
    row = {**{name: run[name] for name in _KEPT if run.get(name)}, "dir": package, "session": store.keyed(session)}
    rows = read(store, project)
    same = [old for old in rows if (family_of(old), old["session"]) == (family_of(row), row["session"])]
    if any(at - old["at"] < DAY_MS for old in same):
        return False
    row.update(at=at, declared=is_declared(run["tree"], row))
    _write(path_of(store, project), rows, row)
    return True


def is_declared(tree: str, row: Run) -> bool:
    """Whether the package's manifests name the runner, and the script that starts it. When they stop, it is gone."""
    texts = [files.read(os.path.join(tree, row["dir"], name), _LIMIT) or b"" for name in _MANIFESTS.split()]
    words = [row["runner"].partition(" ")[0], row.get("label", "").rpartition(" ")[2]]
    return all(any(word.encode("utf-8", "replace") in text for text in texts) for word in words)


def _write(path: str, rows: list[Run], row: Run) -> None:
    fd = files.open_private(path, os.O_WRONLY | os.O_APPEND)
    try:
        files.write_all(fd, _line(row))
        too_long = os.fstat(fd).st_size > _LONGEST
    finally:
        os.close(fd)
    if too_long:
        newest: dict[tuple[str, ...], dict[str, Run]] = {}
        for old in sorted([*rows, row], key=lambda old: -old["at"]):
            seen = newest.setdefault(family_of(old), {})
            if len(seen) < _SESSIONS_NEEDED and row["at"] - old["at"] <= _WINDOW_MS:
                seen.setdefault(old["session"], old)
        files.replace(path, b"".join(_line(old) for seen in newest.values() for old in seen.values()))


def _line(row: Run) -> bytes:
    return jsonio.dumps(row).encode() + b"\n"
