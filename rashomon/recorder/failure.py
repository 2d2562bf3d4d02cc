"""What a hook does when it could not record its event."""

from __future__ import annotations

from rashomon import model
from rashomon.errors import RashomonError
from rashomon.store import holes
from rashomon.verdict.line import NOT_VERIFIED, incomplete

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from rashomon.store.home import Store


def admit(event: model.Event, store: Store, environ: Mapping[str, str], error: BaseException) -> model.Reply:
    """Leave a mark for the next hook, and tell the person where they would otherwise read a verdict."""
    if environ.get("RASHOMON_DEBUG"):
        import traceback

        traceback.print_exception(type(error), error, error.__traceback__)
    holes.mark(store, event.session, environ)
    reply = model.Reply()
    cause = model.plain(_cause(error, store).rstrip("."), 300)
    if event.kind == model.STOP:
        reply.shown.append(f"{NOT_VERIFIED}{incomplete(cause)}.\n→ rashomon doctor")
    elif event.kind == model.START:
        reply.shown.append(f"rashomon: this session is not being recorded ({cause}).\n→ rashomon doctor")
    return reply


def _cause(error: BaseException, store: Store) -> str:
    if isinstance(error, RashomonError):
        return str(error)
    if isinstance(error, OSError):
        return f"{store.root}: {error.strerror}"
    return f"a fault in rashomon: {type(error).__name__.lstrip('_')}"
