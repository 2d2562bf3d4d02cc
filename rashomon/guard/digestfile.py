"""A set of digests in a file. A digest's value says which bucket holds it, so a look-up is one small read."""

from __future__ import annotations

import os
import stat

from rashomon import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

DIGEST_SIZE = 8
_BUCKET = 32 * DIGEST_SIZE
_SMALLEST, _LARGEST, _GROWTH = 64 << 10, 16 << 20, 4


class DigestFile:
    """The caller holds the session's lock."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._open()

    def _open(self) -> None:
        self._fd = files.open_private(self.path, os.O_RDWR | os.O_NOFOLLOW)
        info = os.fstat(self._fd)
        self.size = info.st_size
        if not stat.S_ISREG(info.st_mode):
            self.close()
            raise OSError(f"{self.path} is not a file")

    def clear(self) -> None:
        os.ftruncate(self._fd, 0)
        os.ftruncate(self._fd, _SMALLEST)
        self.size = _SMALLEST

    def close(self) -> None:
        os.close(self._fd)

    def __contains__(self, digest: bytes) -> bool:
        bucket = os.pread(self._fd, _BUCKET, _place(digest, self.size))
        # A full bucket of the largest file may have turned this digest away, and nothing could then pay for it.
        return digest in bucket or (self.size >= _LARGEST and _used(bucket) == _BUCKET)

    def update(self, digests: Iterable[bytes]) -> None:
        left_over = []
        for place, arriving in _by_bucket(digests, self.size).items():
            bucket = os.pread(self._fd, _BUCKET, place)
            new = [digest for digest in arriving if digest not in bucket]
            if new:
                used = _used(bucket)
                room = (_BUCKET - used) // DIGEST_SIZE
                os.pwrite(self._fd, b"".join(new[:room]), place + used)
                left_over += new[room:]
        if left_over and self.size < _LARGEST:
            self._grow()
            self.update(left_over)

    def _grow(self) -> None:
        old, new = os.pread(self._fd, self.size, 0), bytearray(self.size * _GROWTH)
        slots = (old[at : at + DIGEST_SIZE] for at in range(0, len(old), DIGEST_SIZE))
        for place, digests in _by_bucket(filter(any, slots), len(new)).items():
            held = b"".join(digests)[:_BUCKET]
            new[place : place + len(held)] = held
        files.replace(self.path, bytes(new))
        self.close()
        self._open()


def _place(digest: bytes, size: int) -> int:
    return int.from_bytes(digest, "little") % (size // _BUCKET) * _BUCKET


def _by_bucket(digests: Iterable[bytes], size: int) -> dict[int, list[bytes]]:
    buckets: dict[int, list[bytes]] = {}
    for digest in digests:
        buckets.setdefault(_place(digest, size), []).append(digest)
    return buckets


def _used(bucket: bytes) -> int:
    """In bytes, rounded up since a digest may end in zeros."""
    return -(-len(bucket.rstrip(b"\0")) // DIGEST_SIZE) * DIGEST_SIZE
