"""What changed between two scans, and when."""

from __future__ import annotations

from rashomon.worktree.contents import EMPTY, hashes_of
from rashomon.worktree.listing import left_out, split_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.worktree.snapshot import Snapshot

    # A path, its hash before and after (empty when absent), and the time of the change.
    Row = tuple[str, bytes, bytes, int]


class Change:
    """`before` and `after` are hashes in hex, "" when the file is absent."""

    __slots__ = ("path", "before", "after", "at_ns", "_snapshot")

    def __init__(self, row: Row, snapshot: Snapshot) -> None:
        self.path = row[0]
        self.before = row[1].hex()
        self.after = row[2].hex()
        self.at_ns = row[3]
        self._snapshot = snapshot

    @property
    def tracked(self) -> bool:
        """Whether git tracks the path now."""
        return self._snapshot.tracks(self.path)


def between(old: Snapshot, new: Snapshot, old_ns: int) -> list[Row]:
    """The changes from a scan made at `old_ns` to a later one. Coming into view or leaving it is no change."""
    rows = []
    for prefix in old.contents.keys() | new.contents.keys():
        was, now = old.contents.get(prefix, EMPTY), new.contents.get(prefix, EMPTY)
        if was is now:
            continue
        before, after = hashes_of(was), hashes_of(now)
        for name in before.keys() - after.keys():
            path = prefix + name
            if not left_out(new.listings, path):
                rows.append((path, before[name], b"", new.ctime(new.nearest_folder(path))))
        for name, value in after.items() - before.items():
            path = prefix + name
            if name in before or not left_out(old.listings, path):
                at_ns = new.ctime(path)
                if at_ns <= old_ns:
                    at_ns = max(at_ns, _moved_at(new, prefix))
                rows.append((path, before.get(name, b""), value, at_ns))
    return rows


def net(rows: list[Row]) -> list[Row]:
    """One row for each path that ends otherwise than it began."""
    merged: dict[str, Row] = {}
    for path, before, after, at_ns in rows:
        merged[path] = (path, merged[path][1] if path in merged else before, after, at_ns)
    return [row for row in merged.values() if row[1] != row[2]]


def _moved_at(snapshot: Snapshot, prefix: str) -> int:
    """The latest time at which this folder, or one above it, can have been moved to its place.

    A move leaves the files' own times alone, and sets the ctime of the folder and of its new parent.
    """
    latest = 0
    while prefix:
        parent = split_path(prefix)[0]
        latest = max(latest, min(snapshot.ctime(prefix), snapshot.ctime(parent)))
        prefix = parent
    return latest
