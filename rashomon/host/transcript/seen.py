"""Remembering millions of ids in little memory."""

from __future__ import annotations

_BUCKETS = 1 << 13


class Seen:
    """A set that keeps 8 bytes of each id's hash, where a `set` takes over 100 for the id."""

    def __init__(self) -> None:
        self._buckets: dict[int, bytes] = {}

    def add(self, id: object) -> bool:
        """Whether the id is new."""
        number = hash(id)
        place, mark = number % _BUCKETS, number.to_bytes(8, "big", signed=True)
        bucket = self._buckets.get(place, b"")
        if mark in bucket:
            return False
        self._buckets[place] = bucket + mark
        return True
