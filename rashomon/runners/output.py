"""Read a run's output."""

from __future__ import annotations

from rashomon.runners.runner import Match, Summary


def read(match: Match, text: str) -> Summary:
    """What the output of this run says."""
    return Summary()


def read_any(text: str) -> Summary:
    """What output says when its runner is unknown."""
    return Summary()
