"""Find the runner that a command starts."""

from __future__ import annotations

from rashomon.runners.runner import Match


def find(argv: list[str]) -> Match | None:
    """The run that `argv` (with wrappers peeled) starts, or None if it is no test, build or lint."""
    return None
