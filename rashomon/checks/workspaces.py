"""The packages of a JavaScript project, from package.json and pnpm-workspace.yaml."""

from __future__ import annotations

import os

from rashomon import jsonio
from rashomon.checks.front import read_manifest
from rashomon.shell.step import find_upward

_MAX_MEMBERS = 200


class Package:
    __slots__ = ("folder", "members", "name", "scripts")

    def __init__(self, folder: str, manifest: dict[str, object]) -> None:
        self.folder = folder
        self.name = str(manifest.get("name", ""))
        scripts, members = manifest.get("scripts"), manifest.get("workspaces")
        scripts = scripts if isinstance(scripts, dict) else {}
        self.scripts: dict[str, str] = {name: text for name, text in scripts.items() if isinstance(text, str)}
        members = members.get("packages") if isinstance(members, dict) else members
        self.members = [str(pattern) for pattern in members] if isinstance(members, list) else []


def _load(folder: str) -> Package | None:
    text = read_manifest(os.path.join(folder, "package.json"))
    try:
        manifest = text and jsonio.loads(text)
    except ValueError:
        return None
    return Package(folder, manifest) if isinstance(manifest, dict) else None


def nearest(folder: str) -> Package | None:
    path = find_upward(folder, ("package.json",)) if os.path.isdir(folder) else None
    return _load(os.path.dirname(path)) if path else None


def select(start: Package, selectors: list[str], every: bool) -> list[Package]:
    """The members that the selectors name, all of them, or else the root. Empty when that cannot be told."""
    root: Package | None = start
    while root and not (patterns := root.members or _pnpm_patterns(root.folder)):
        root = nearest(os.path.dirname(root.folder)) if root.folder != "/" else None
    if not root:
        return []
    if not selectors and not every:
        return [root]
    if any(pattern.startswith("!") and "test" not in pattern for pattern in patterns):
        return []
    folders = [folder for pattern in patterns[:50] for folder in member_folders(root.folder, pattern)]
    members = [package for package in map(_load, folders) if package] if len(folders) <= _MAX_MEMBERS else []
    chosen = [[member for member in members if _selects(selector, member, start.folder)] for selector in selectors]
    if not all(chosen):
        return []
    return [member for member in members if not selectors or any(member in found for found in chosen)]


def _selects(selector: str, package: Package, cwd: str) -> bool:
    folder = os.path.normpath(os.path.join(cwd, selector))
    if selector.endswith("*"):
        return package.name.startswith(selector.rstrip("*")) or package.folder.startswith(folder.rstrip("*"))
    return selector in (package.name, package.name.rpartition("/")[2]) or (package.folder + "/").startswith(
        folder + "/"
    )


def _pnpm_patterns(folder: str) -> list[str]:
    patterns, listing = [], False
    for line in (read_manifest(os.path.join(folder, "pnpm-workspace.yaml")) or "").split("\n"):
        if line[:1].isalpha():
            listing = line.startswith("packages:")
        elif listing and line.strip().startswith("-"):
            patterns.append(line.partition(" #")[0].strip()[1:].strip(" '\""))
    return patterns


def member_folders(root: str, pattern: str) -> list[str]:
    stem, star, _ = pattern.partition("*")
    if not star:
        return [os.path.normpath(os.path.join(root, pattern))]
    parent, prefix = os.path.split(os.path.join(root, stem))
    try:
        names = sorted(os.listdir(parent))
    except (OSError, ValueError):
        return []
    return [os.path.normpath(os.path.join(parent, name)) for name in names if name.startswith(prefix)]
