"""Where steering joins a hook."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment


def prepare(moment: Moment) -> None:
    """Before the event is recorded."""


def require(moment: Moment) -> None:
    """At a Stop, before the verdict."""


def respond(moment: Moment) -> None:
    """After the event is recorded."""
