"""With no earlier scan to compare with: the changes that timestamps and git's index still show."""

from __future__ import annotations

import stat
import time

from rashomon.worktree.contents import hashes_of, stat_or_none
from rashomon.worktree.hashes import from_entry
from rashomon.worktree.listing import left_out, split_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from rashomon.worktree.changes import Row
    from rashomon.worktree.relevance import Taught
    from rashomon.worktree.snapshot import Snapshot


def since(snapshot: Snapshot, since_ns: int, taught: Taught | None) -> list[Row]:
    if since_ns > time.time_ns():
        # The clock has stepped back, so no timestamp can rule a change out.
        since_ns = 0
    touched, moved = _folders(snapshot, since_ns)
    return [*_changed(snapshot, since_ns, moved), *_deleted(snapshot, touched, taught)]


def written(snapshot: Snapshot, since_ns: int) -> list[str]:
    """The files that were written after a time or moved with their folder, whatever they hold now."""
    return [path for path, _, _ in _stamped(snapshot, since_ns, _folders(snapshot, since_ns)[1])]


def _folders(snapshot: Snapshot, since_ns: int) -> tuple[dict[str, int], dict[str, int]]:
    """The folders that were touched after a time, and those that were moved, each with its time."""
    touched: dict[str, int] = {}
    moved: dict[str, int] = {}
    for prefix in sorted(snapshot.listings):
        parent = split_path(prefix)[0]
        if parent in moved:
            moved[prefix] = moved[parent]
        info = stat_or_none(f"{snapshot.root}/{prefix}")
        if info and info.st_ctime_ns > since_ns:
            touched[prefix] = info.st_ctime_ns
            # A move sets a folder's ctime but not its mtime.
            if prefix and parent in touched and info.st_mtime_ns <= since_ns:
                moved[prefix] = info.st_ctime_ns
    return touched, moved


def _stamped(snapshot: Snapshot, since_ns: int, moved: dict[str, int]) -> Iterator[tuple[str, bytes, int]]:
    for prefix, content in snapshot.contents.items():
        if content[-1] <= since_ns and prefix not in moved:
            continue
        for name, held in hashes_of(content).items():
            at_ns = max(snapshot.ctime(prefix + name), moved.get(prefix, 0))
            if at_ns > since_ns:
                yield prefix + name, held, at_ns


def _changed(snapshot: Snapshot, since_ns: int, moved: dict[str, int]) -> Iterator[Row]:
    for path, after, at_ns in _stamped(snapshot, since_ns, moved):
        repository = snapshot.repositories[split_path(path)[0]]
        entry = repository.entry(path) if repository else None
        before = from_entry(entry, entry.mode) if entry else b""
        # An entry made since then shows an edit that was staged, and not what came before it.
        if entry is None or before != after or entry.ctime_ns > since_ns:
            yield path, before, after, at_ns


def _deleted(snapshot: Snapshot, touched: dict[str, int], taught: Taught | None) -> Iterator[Row]:
    from rashomon.worktree.relevance import is_relevant

    for repository in filter(None, {snapshot.repositories[prefix] for prefix in touched}):
        for name in repository.index.paths():
            path = repository.prefix + name
            folder = snapshot.nearest_folder(path)
            if folder not in touched or snapshot.has(path) or left_out(snapshot.listings, path):
                continue
            entry = repository.entry(path)
            if entry and (stat.S_ISREG(entry.mode) or stat.S_ISLNK(entry.mode)) and is_relevant(path, taught):
                yield path, from_entry(entry, entry.mode), b"", touched[folder]
