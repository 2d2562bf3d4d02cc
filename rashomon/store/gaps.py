"""The store's own journal: sessions that the cap removed, pauses, and what `forget` took."""

from __future__ import annotations

from rashomon import clock
from rashomon.store import chain
from rashomon.store.journal import Journal, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Record
    from rashomon.store.home import Store


def add(store: Store, *gaps: Record) -> None:
    """Each gap has a `reason`, and may say more."""
    journal = Journal(store.path("gaps.jsonl"))
    try:
        head, lines = chain.read(journal.path).head, b""
        for gap in gaps:
            head, line = encode(head, {"type": "gap", "at": clock.now_ms(), **gap})
            lines += line
        journal.write(lines)
    finally:
        journal.close()


def read(store: Store) -> list[Record]:
    return chain.read(store.path("gaps.jsonl")).records
