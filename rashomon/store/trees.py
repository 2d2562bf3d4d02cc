"""A small index for each work tree: which sessions have worked there lately."""

from __future__ import annotations

import os

from rashomon import files
from rashomon.errors import RashomonError
from rashomon.store.home import place_name
from rashomon.store.lock import open_locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.store.home import Store

_MOST_SESSIONS = 8


def path_of(store: Store, root: str, what: str) -> str:
    return store.path("trees", f"{place_name(root)}.{what}.cache")


def read(store: Store, root: str) -> dict[str, Any] | None:
    """`active` and `checked` list sessions, newest first. `clock` is when the last check began."""
    index = files.read_cache(path_of(store, root, "index"))
    return index if isinstance(index, dict) else None


def join(store: Store, root: str, session: str, found: list[str], check_at: int = 0) -> int:
    """Put a session first among the active, and with `check_at`, among those that ran a check.

    `found` starts an index that was lost. Returns the check's place in time, which is after every earlier check's
    even if the clock has stepped back. An index that cannot be written is deleted: one that lacks a session could
    hide its failure, and a lost one is made again.
    """
    path = path_of(store, root, "index")
    try:
        lock = open_locked(path, 0.2)
    except (OSError, RashomonError):
        files.remove(path)
        return check_at
    try:
        index = read(store, root) or {"active": [], "checked": found[:_MOST_SESSIONS], "clock": 0}
        for name in ("active", "checked") if check_at else ("active",):
            index[name] = [session, *(other for other in index[name] if other != session)][:_MOST_SESSIONS]
        if check_at:
            index["clock"] = max(check_at, index["clock"] + 1)
        if not files.write_cache(path, index):
            files.remove(path)
        return int(index["clock"])
    finally:
        os.close(lock)
