"""The second half of a scan: the hash of each file that counts."""

from __future__ import annotations

import os
from _operator import attrgetter
from _struct import pack, unpack

from rashomon.worktree import hashes
from rashomon.worktree.hashes import HASH_SIZE
from rashomon.worktree.limits import DISTRUSTED, Budget
from rashomon.worktree.listing import Lister, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.worktree.repository import Repository

    # A folder's file names joined by "/", their stamps packed, their hashes joined, and their latest ctime.
    Content = tuple[str, bytes, bytes, int]

EMPTY: Content = ("", b"", b"", 0)
# No program can set ctime or keep the inode of a file that it replaces, whatever it does to mtime.
_IDENTITY = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino", "st_mode")
# Reading this many files is quicker than parsing the index.
_READ_WITHOUT_INDEX = 32


class Hasher:
    """Checks every listed file, and hashes only those whose stamp differs from `known`."""

    def __init__(self, root: str, known: dict[str, Content], budget: Budget) -> None:
        self._root = root
        self._known = known
        self._budget = budget
        self._hashed = 0
        # Whether the next scan will have less to hash than this one.
        self.learned = False
        self.contents: dict[str, Content] = {}

    def check(self, lister: Lister) -> None:
        for prefix, (_, _, _, _, names, *_) in lister.listings.items():
            if names:
                self._budget.check()
                self._check_folder(prefix, names, lister.repositories[prefix])

    def _check_folder(self, prefix: str, names: str, repository: Repository | None) -> None:
        present, infos = _stat_all(f"{self._root}/{prefix}", names.split("/"))
        stamps = list(map(hash, map(_IDENTITY, infos)))
        known = self._known.get(prefix, EMPTY)
        if known[0] == names and known[1] == _pack(stamps):
            self.contents[prefix] = known
            return
        known_hashes = hashes_of(known)
        known_stamps = dict(zip(known_hashes, unpack(f"{len(known_hashes)}q", known[1])))
        found = [known_hashes.get(name, bytes(HASH_SIZE)) for name in present]
        trusted = [stamp if known_stamps.get(name) == stamp else DISTRUSTED for name, stamp in zip(present, stamps)]
        try:
            for at, info in enumerate(infos):
                if trusted[at] == DISTRUSTED:
                    found[at] = self._hash(prefix + present[at], info, repository)
                    trusted[at] = DISTRUSTED if self._budget.is_young(info.st_ctime_ns) else stamps[at]
                    self.learned |= trusted[at] != DISTRUSTED
                    self._budget.check()
        finally:
            # Out of time, the next look goes on from the middle of this folder.
            if present:
                newest = max(info.st_ctime_ns for info in infos)
                self.contents[prefix] = ("/".join(present), _pack(trusted), b"".join(found), newest)

    def _hash(self, path: str, info: os.stat_result, repository: Repository | None) -> bytes:
        self._hashed += 1
        if repository and self._hashed > _READ_WITHOUT_INDEX and info.st_size <= hashes.READ_LIMIT:
            entry = repository.entry(path)
            if entry and entry.describes(info) and not repository.converts(path):
                return hashes.from_entry(entry, info.st_mode)
        return hashes.from_disk(self._root, path, info, repository)


def hashes_of(content: Content) -> dict[str, bytes]:
    names, _, joined, _ = content
    return {name: joined[at * HASH_SIZE : (at + 1) * HASH_SIZE] for at, name in enumerate(split(names))}


def _pack(stamps: list[int]) -> bytes:
    return pack(f"{len(stamps)}q", *stamps)


def _stat_all(folder: str, names: list[str]) -> tuple[list[str], list[os.stat_result]]:
    """The names that are still there, and their stats."""
    try:
        # Looking names up from an open folder spares the kernel the walk from the root for each.
        fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return [], []
    lstat = os.lstat
    try:
        return names, [lstat(name, dir_fd=fd) for name in names]
    except (FileNotFoundError, PermissionError):
        found = {name: info for name in names if (info := stat_or_none(folder + name))}
        return list(found), list(found.values())
    finally:
        os.close(fd)


def stat_or_none(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None
