"""The time that one hook gives to a spec's globs, commands and regexes, so that no spec can hold a session up."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import TypeVar

    from rashomon.recorder.moment import Moment

    Item = TypeVar("Item")

BUDGET_S = 0.25


def deadline(moment: Moment) -> float:
    """On the clock of `time.monotonic`, from the first time that it is asked for."""
    return float(moment.scratch.setdefault("spec deadline", time.monotonic() + BUDGET_S))


def in_time(moment: Moment, items: Iterable[Item]) -> Iterator[Item]:
    """The items, until the time is spent. The rest stay undecided."""
    for item in items:
        if time.monotonic() > deadline(moment):
            return
        yield item


def restart(moment: Moment) -> None:
    moment.scratch.pop("spec deadline", None)
