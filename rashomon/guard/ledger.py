"""What a session has read, written, fetched and run, as far as rules a to d ask. It holds paths and digests only."""

from __future__ import annotations

from rashomon.digests import digest, to_bytes
from rashomon.guard.digestfile import DIGEST_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from rashomon.guard.digestfile import DigestFile

# What a digest says of its word. Each turn has its own kind for what was fetched.
SEEN, RELAYED, WRITTEN, PUBLIC, DECLARED = "seen", "relayed", "written", "public", "declared"
_MOST_UNRUN, _MOST_WAITING = 100, 32


class Ledger:
    def __init__(self, digests: DigestFile | set[bytes], key: bytes, facts: dict[str, Any] | None = None) -> None:
        self._digests, self._key = digests, key
        self.turn = ""
        self.has_original = False
        self.missed_names = False  # part of the session went by unseen
        self.longest_public = 0  # in words
        # Edited files that have not run since. Each has `at`, `kind`, `on_disk` and the digests that it `declares`.
        self.unrun: dict[str, dict[str, Any]] = {}
        # By call: what it will have `changed`, `removed`, `ran` and reached `online` once it ends, and when it began.
        self.waiting: dict[str, dict[str, Any]] = {}
        self.built: dict[str, list[Any]] = {}  # a compiled program: [when, its sources]
        vars(self).update(facts or {})

    def facts(self) -> dict[str, Any]:
        """All but the digests, in a bounded size. What is dropped can only let a step through, or be done again."""
        for table, most in ((self.unrun, _MOST_UNRUN), (self.waiting, _MOST_WAITING), (self.built, _MOST_WAITING)):
            for oldest in list(table)[:-most]:
                del table[oldest]
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def fetched(self) -> str:
        return "fetched " + self.turn

    def digests_of(self, kind: str, words: Iterable[str]) -> list[bytes]:
        return [digest(to_bytes(f"{kind}\0{word}"), DIGEST_SIZE, self._key) for word in words]

    def add(self, kind: str, words: Iterable[str]) -> None:
        self.add_digests(self.digests_of(kind, words))

    def add_digests(self, digests: list[bytes]) -> None:
        self._digests.update(digests)

    def has(self, kind: str, word: str) -> bool:
        return self.digests_of(kind, [word])[0] in self._digests
