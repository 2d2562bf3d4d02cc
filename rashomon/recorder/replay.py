"""A transcript's events through the recorder, as its hooks would have sent them. Nothing is stored."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rashomon import model
from rashomon.digests import digest, to_bytes
from rashomon.host.transcript.find import saved_output
from rashomon.model import Call, Event
from rashomon.recorder import turn
from rashomon.recorder.disk import read_output
from rashomon.recorder.log import Log
from rashomon.recorder.moment import Moment
from rashomon.recorder.witness import Witness
from rashomon.recorder.world import World
from rashomon.store.home import Store

if TYPE_CHECKING:
    from rashomon.model import Record

_MOST_TASKS = 256


class Past(World):
    """The world of a transcript: no work tree, but the text of its calls and the outputs saved beside it."""

    def __init__(self) -> None:
        super().__init__()
        self.background: dict[str, Call] = {}

    def recall(self, call: Record) -> Call | None:
        return self.background.pop(call["id"], None)

    def whole_output(self, path: str) -> tuple[str, bool] | None:
        return read_output(saved_output(self.context["transcript"], path))


class _Replayed(Log):
    """The reader of a transcript has already dropped its repeats."""

    def mark(self, event: str) -> None:
        return


class Replay:
    """`layer` is a module with steering's `prepare`, `require` and `respond`. Only it uses the store and config."""

    def __init__(self, store: Store | None = None, config: dict[str, Any] | None = None, layer: Any = None) -> None:
        self.store, self.config, self.layer = store or Store(os.devnull), config or {}, layer
        self.world = Past()
        self.witness = Witness(_Replayed(), self.world, store.keyed if store else _unkeyed)

    def play(self, events: Iterable[Event]) -> Iterator[Moment]:
        return map(self.take, events)

    def take(self, event: Event) -> Moment:
        witness, layer = self.witness, self.layer
        moment = Moment(event, witness, self.store, self.config, {})
        witness.enter(event)
        if layer:
            layer.prepare(moment)
        if event.kind == model.STOP:
            moment.picture = turn.gather(witness, event)
            if layer:
                layer.require(moment)
            moment.record = turn.close(witness, event, moment.picture)
        else:
            moment.record = witness.take(event)
        if event.call and event.call.ended == model.BACKGROUND:
            tasks = self.world.background
            tasks[event.call.id] = event.call
            if len(tasks) > _MOST_TASKS:
                del tasks[next(iter(tasks))]
        if layer:
            layer.respond(moment)
        return moment


def _unkeyed(text: str) -> str:
    return digest(to_bytes(text), 8).hex()
