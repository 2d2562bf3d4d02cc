"""A project's packages, found by a walk that costs the same however large the tree is."""

from __future__ import annotations

import os

_MOST_ENTRIES, _MOST_IN_FOLDER, _MOST_FOLDERS, _MOST_DEPTH = 5000, 400, 250, 5
_SKIPPED = frozenset(
    "node_modules vendor target dist build out venv env testdata fixtures third_party __pycache__ site-packages".split()
)
_MARKS = ("package.json", "Cargo.toml", "__init__.py")
_MODULE_MARK = "__init__.py"


def packages(root: str) -> tuple[dict[str, str], bool]:
    """Each package's folder with the name that marks it, nearest the root first; and whether that is all of them."""
    found: dict[str, str] = {}
    folders, seen, whole = [""], 0, True
    for place, folder in enumerate(folders):
        if place >= _MOST_FOLDERS or seen >= _MOST_ENTRIES:
            return found, False
        names, inner = entries(os.path.join(root, folder))
        seen += len(names) + len(inner)
        mark = "*.go" if any(name.endswith(".go") for name in names) else next((m for m in _MARKS if m in names), "")
        if mark:
            found[folder or "."] = mark
        inner = [name for name in inner if is_walked(name)]
        # A Python package stands for the packages inside it.
        is_leaf = mark == _MODULE_MARK and bool(folder)
        too_deep = bool(inner) and not is_leaf and folder.count("/") + 1 >= _MOST_DEPTH
        whole = whole and not too_deep and len(names) + len(inner) < _MOST_IN_FOLDER
        folders += [] if is_leaf or too_deep else [os.path.join(folder, name) for name in inner]
    return found, whole


def is_walked(name: str) -> bool:
    return name[0] != "." and name not in _SKIPPED


def entries(folder: str) -> tuple[list[str], list[str]]:
    """The first files and folders in a folder, sorted. A link counts as a file."""
    names: list[str] = []
    inner: list[str] = []
    try:
        with os.scandir(folder) as listing:
            for _, entry in zip(range(_MOST_IN_FOLDER), listing):
                (inner if entry.is_dir(follow_symlinks=False) else names).append(entry.name)
    except (OSError, ValueError):
        pass
    return sorted(names), sorted(inner)
