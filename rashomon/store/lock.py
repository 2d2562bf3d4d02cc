"""Taking `flock` without ever hanging on it."""

from __future__ import annotations

import fcntl
import os
import time

from rashomon import files
from rashomon.errors import RashomonError

_LONGEST_WAIT = 6.0


def open_locked(path: str, patience: float = 1.0) -> int:
    """Open a file for appending, and lock it. Closing it lets go.

    The wait goes on while the file grows, since then others are taking their turns. It ends after `patience` seconds
    of no growth, since then the holder is stuck.
    """
    fd = files.open_private(path, os.O_RDWR | os.O_APPEND)
    began = moved = time.monotonic()
    size = -1
    while True:
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            now, grown = time.monotonic(), os.fstat(fd).st_size
            if grown != size:
                size, moved = grown, now
            if now - moved > patience or now - began > _LONGEST_WAIT:
                os.close(fd)
                raise RashomonError(f"another process holds the lock on {path}. Try again when it has ended.") from None
            time.sleep(0.002)
            continue
        if os.fstat(fd).st_nlink:
            return fd
        # While we waited, the file was deleted or replaced.
        os.close(fd)
        fd = files.open_private(path, os.O_RDWR | os.O_APPEND)
