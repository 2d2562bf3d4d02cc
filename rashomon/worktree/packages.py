"""Which package of a monorepo a path lies in."""

from __future__ import annotations

import os

_MANIFESTS = frozenset(
    "go.mod package.json deno.json deno.jsonc pyproject.toml setup.py setup.cfg Cargo.toml pom.xml build.gradle "
    "build.gradle.kts build.sbt Gemfile composer.json mix.exs rebar.config Package.swift pubspec.yaml build.zig "
    "stack.yaml dune-project deps.edn project.clj Project.toml".split()
)
_MANIFEST_ENDINGS = (".csproj", ".fsproj", ".vbproj", ".gemspec", ".cabal")


def package_of(root: str, path: str) -> str:
    """The tree-relative folder ("" for the root) of the nearest manifest at or above a file or folder."""
    folder = os.path.relpath(os.path.join(root, path), root)
    if folder.partition("/")[0] in (".", ".."):
        return ""
    while folder and not has_manifest(os.path.join(root, folder)):
        folder = folder.rpartition("/")[0]
    return folder


def has_manifest(folder: str) -> bool:
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return False
    return any(name in _MANIFESTS or name.endswith(_MANIFEST_ENDINGS) for name in names)
