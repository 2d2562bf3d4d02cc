"""One event on its way through a hook, as the layers above the recorder see it."""

from __future__ import annotations

from rashomon.model import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from rashomon.model import Event, Record
    from rashomon.recorder.witness import Witness
    from rashomon.store.home import Store
    from rashomon.verdict.picture import Picture


class Moment:
    record: Record | None = None  # what the event became; None before that, and for a repeat
    picture: Picture | None = None  # at a Stop
    config_broken = False  # config.json does not read, so `config` is empty
    after_hole = False  # an earlier hook could not record its event

    def __init__(
        self, event: Event, witness: Witness, store: Store, config: dict[str, Any], environ: Mapping[str, str]
    ) -> None:
        self.event, self.witness, self.store, self.config, self.environ = event, witness, store, config, environ
        self.before = witness.state.calls, witness.state.turn  # where the session stood before this event
        self.earlier_stop = witness.state.last_stop  # the last Stop before this event
        self.reply = Reply()
        self.scratch: dict[str, Any] = {}  # for a layer that is called more than once in this hook

    @property
    def project(self) -> str:
        return str(self.witness.state.context["project"])
