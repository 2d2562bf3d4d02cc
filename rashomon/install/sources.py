"""The source of the running program, wherever it runs from: a checkout, a wheel, the built file or a copy."""

from __future__ import annotations

import os
import sys

from rashomon.digests import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


def _walk(reader: Any, folder: str, name: str) -> Iterator[tuple[str, bytes]]:
    import pkgutil

    yield f"{name}/__init__.py", reader.get_data(os.path.join(folder, "__init__.py"))
    for module in pkgutil.iter_modules([folder]):
        path = os.path.join(folder, module.name)
        if module.ispkg:
            yield from _walk(reader, path, f"{name}/{module.name}")
        else:
            yield f"{name}/{module.name}.py", reader.get_data(f"{path}.py")


def read() -> dict[str, bytes]:
    """Each file of the package by its path, such as `rashomon/hook.py`, in order."""
    package = sys.modules["rashomon"]
    reader: Any = package.__loader__
    if hasattr(reader, "modules"):  # A copy's bundle.
        return {entry[0]: reader.source(name) for name, entry in reader.modules.items()}
    return dict(sorted(_walk(reader, package.__path__[0], "rashomon")))


def build_id(sources: dict[str, bytes]) -> str:
    """Tells two builds apart when their version is the same."""
    return digest(b"".join(digest(path.encode()) + digest(text) for path, text in sources.items()), 8).hex()


def running_build() -> str:
    """The built file and a copy know theirs."""
    return getattr(sys.modules["rashomon"].__loader__, "build", "") or build_id(read())
