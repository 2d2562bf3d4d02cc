"""A file's hash: the start of git's name for its content, so that the index can supply it, its size and its kind."""

from __future__ import annotations

import os
import stat
import sys

from rashomon import files
from rashomon.digests import digest, sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.worktree.gitindex import Entry
    from rashomon.worktree.repository import Repository

HASH_SIZE = 16
# A larger file is never read. It is known by its size and times, so even an identical save changes it.
READ_LIMIT = 1 << 24
# Python's own SHA-1 is slower than OpenSSL's, but loading OpenSSL takes as long as hashing this much.
_SMALL = 1 << 18


def from_entry(entry: Entry, mode: int) -> bytes:
    return _join(entry.blob, entry.size, mode)


def from_disk(root: str, path: str, info: os.stat_result, repository: Repository | None) -> bytes:
    content = _content(f"{root}/{path}", info)
    if content is None:
        return _join(digest(b"%d %d" % (info.st_mtime_ns, info.st_ctime_ns)), info.st_size, info.st_mode)
    if repository and b"\r\n" in content and not repository.converts(path):
        # Under `text=auto` git may have stored this very file with other line ends, and the index gives that name.
        entry = repository.entry(path)
        if entry and entry.size == len(content) and entry.blob == _blob(content.replace(b"\r\n", b"\n"), repository):
            return from_entry(entry, info.st_mode)
    return _join(_blob(content, repository), len(content), info.st_mode)


def _join(blob: bytes, size: int, mode: int) -> bytes:
    """The size tells apart two files whose line ends alone differ, which git may give one name.

    Permissions are no content, so `chmod +x` changes no hash.
    """
    kind = b"l" if stat.S_ISLNK(mode) else b"f"
    return blob[: HASH_SIZE - 3] + (size & 0xFFFF).to_bytes(2, "big") + kind


def _blob(content: bytes, repository: Repository | None) -> bytes:
    data = b"blob %d\0%b" % (len(content), content)
    return bytes.fromhex(sha256(data) if repository and repository.algorithm == "sha256" else _sha1(data))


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
