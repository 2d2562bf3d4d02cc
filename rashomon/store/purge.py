"""Deleting the store, which may share its folder with files that are not ours."""

from __future__ import annotations

import os
import shutil

from rashomon import files
from rashomon.store.home import FILE_PREFIXES, FILES, FOLDERS, MARKER, Store


def owned_paths(store: Store) -> list[str]:
    """The marker is last, so that a purge that was cut short can be run again."""
    names = sorted(os.listdir(store.root), key=lambda name: (name == MARKER, name))
    return [store.path(name) for name in names if _is_ours(name)]


def remove(store: Store) -> None:
    for path in owned_paths(store):
        if os.path.isdir(path) and not os.path.islink(path):
            shutil.rmtree(path)
        else:
            files.remove(path)
    if not os.path.islink(store.root) and not os.listdir(store.root):
        os.rmdir(store.root)


def _is_ours(name: str) -> bool:
    is_draft = name.endswith(".tmp") and name.startswith(tuple(f"{known}." for known in FILES))
    return name in FILES or name in FOLDERS or name.startswith(FILE_PREFIXES) or is_draft
