"""Deleting the store, which may share its folder with files that are not ours."""

from __future__ import annotations

import os

from rashomon import files
from rashomon.store.home import FILE_PREFIXES, FILES, FOLDERS, MARKER, Store


def owned_paths(store: Store) -> list[str]:
    """The marker is last, so that a purge that was cut short can be run again."""
    names = sorted(os.listdir(store.root), key=lambda name: (name == MARKER, name))
    return [store.path(name) for name in names if _is_ours(name)]


def remove(store: Store) -> None:
    for path in owned_paths(store):
        if os.path.isdir(path):
            for name in store.listing(os.path.basename(path)):
                files.remove(f"{path}/{name}")
            _remove_if_empty(path)
        else:
            files.remove(path)
    _remove_if_empty(store.root)


def _remove_if_empty(folder: str) -> None:
    if not os.path.islink(folder) and not os.listdir(folder):
        os.rmdir(folder)


def _is_ours(name: str) -> bool:
    is_draft = name.endswith(".tmp") and name.startswith(tuple(f"{known}." for known in FILES))
    return name in FILES or name in FOLDERS or name.startswith(FILE_PREFIXES) or is_draft
