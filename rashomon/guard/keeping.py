"""A session's ledger in the store. It is a cache: when it has missed something, the transcript fills it in again."""

from __future__ import annotations

from rashomon import files, model
from rashomon.guard.digestfile import DigestFile
from rashomon.guard.ledger import Ledger
from rashomon.guard.noting import Clerk
from rashomon.store import sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment

_LAYOUT = 2
_MISSED = (
    "rashomon: guard missed part of this session and could not read that from its transcript, "
    "so rule b rests until the next session."
)


class StoredLedger:
    def __init__(self, moment: Moment, rules: list[str]) -> None:
        self._moment, self._rules = moment, rules
        store, session = moment.store, moment.event.session
        self._path = sessions.path_of(store, session, "guard.cache")
        self._digests = DigestFile(sessions.path_of(store, session, "names.cache"))

    def open(self) -> Clerk:
        moment, event = self._moment, self._moment.event
        kept = files.read_cache(self._path)
        whole = bool(kept) and kept[0] == self._stamp(*moment.before) and not moment.after_hole
        if not whole:
            self._digests.clear()
        self._ledger = Ledger(self._digests, moment.store.key, kept[1] if whole else None)
        if not whole and (event.kind != model.START or any(moment.before)):
            self._catch_up()
        return Clerk(self._ledger, moment.witness, self._rules, moment.environ.get("DETIO_STORE_DIR", ""))

    def save(self) -> None:
        state = self._moment.witness.state
        files.write_cache(self._path, (self._stamp(state.calls, state.turn), self._ledger.facts()))

    def close(self) -> None:
        self._digests.close()

    def _stamp(self, calls: int, turn: str) -> tuple[object, ...]:
        """It differs after events that the ledger did not see, a pause, a change of rules, or a lost file or key."""
        moment = self._moment
        resumed, key = moment.config.get("resumed_at"), moment.store.keyed("guard")
        return _LAYOUT, calls, turn, resumed, self._rules, self._digests.size, key

    def _catch_up(self) -> None:
        from rashomon.guard.replay import catch_up

        moment, ledger = self._moment, self._ledger
        calls, turn = moment.before
        seen, to_the_end = catch_up(moment.event.transcript, ledger, self._rules)
        # The transcript may not yet have the calls that are under way.
        behind = seen[model.CALL] < calls - len(moment.witness.state.open) or (turn and not any(seen.values()))
        if behind or not to_the_end:
            ledger.missed_names = True
            ledger.has_original = ledger.has_original or bool(calls) or not to_the_end
            moment.reply.shown += [_MISSED] * ("b" in self._rules)
