"""A file's hash: the start of git's name for its content, so that the index can supply it, and a byte for its kind."""

from __future__ import annotations

import os
import stat
import sys

from rashomon import files
from rashomon.digests import digest, sha256

HASH_SIZE = 16
# A larger file is never read. It is known by its size and times, so even an identical save changes it.
READ_LIMIT = 1 << 24
# Python's own SHA-1 is slower than OpenSSL's, but loading OpenSSL takes as long as hashing this much.
_SMALL = 1 << 18


def from_blob(blob: bytes, mode: int) -> bytes:
    kind = b"l" if stat.S_ISLNK(mode) else b"x" if mode & stat.S_IXUSR else b"f"
    return blob[: HASH_SIZE - 1] + kind


def from_disk(path: str, info: os.stat_result, algorithm: str) -> bytes:
    content = _content(path, info)
    if content is None:
        return from_blob(digest(b"%d %d %d" % (info.st_size, info.st_mtime_ns, info.st_ctime_ns)), info.st_mode)
    blob = b"blob %d\0%b" % (len(content), content)
    return from_blob(bytes.fromhex(sha256(blob) if algorithm == "sha256" else _sha1(blob)), info.st_mode)


def _content(path: str, info: os.stat_result) -> bytes | None:
    if stat.S_ISLNK(info.st_mode):
        try:
            return os.fsencode(os.readlink(path))
        except OSError:
            return None
    if stat.S_ISREG(info.st_mode) and info.st_size <= READ_LIMIT:
        return files.read(path, READ_LIMIT, follow=False)
    return None


def _sha1(data: bytes) -> str:
    if len(data) < _SMALL and "hashlib" not in sys.modules:
        try:
            return str(__import__("_sha1").sha1(data).hexdigest())
        except ImportError:
            pass
    import hashlib

    return hashlib.sha1(data, usedforsecurity=False).hexdigest()
