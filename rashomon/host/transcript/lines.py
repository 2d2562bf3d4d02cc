"""A transcript's lines, in bounded memory, with a count of what could not be read."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import Any, BinaryIO

from rashomon import jsonio

Row = dict[str, Any]

LONGEST_LINE = 4 << 20
_END_KEPT = 256 << 10
_BUFFER = 256 << 10
# In the client's own words, so that an output which holds them is known to be cut.
_CUT = b" [... characters truncated] "


class Tally:
    """How far reading has come, and how many lines were left out for each reason."""

    def __init__(self) -> None:
        self.bytes = 0
        self.skipped: dict[str, int] = {}

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


def read_lines(path: str, tally: Tally, last: int = 0) -> Iterator[bytes]:
    """Each line, blank ones too; with `last`, those in that many bytes at the end. An unreadable file has none."""
    try:
        if not os.path.isfile(path):  # Opening a FIFO would hang.
            raise FileNotFoundError(path)
        with io.BufferedReader(io.FileIO(path), _BUFFER) as file:
            if file.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff"):
                yield from _from_utf16(file, tally)
                return
            if 0 < last < os.path.getsize(path):
                file.seek(-last, os.SEEK_END)
                file.readline()
            while line := file.readline(LONGEST_LINE):
                tally.bytes += len(line)
                yield line if len(line) < LONGEST_LINE or line[-1:] == b"\n" else _ends_of(line, file, tally)
    except (OSError, ValueError):
        tally.skip("unreadable_file")


def parse(line: bytes, tally: Tally) -> Row | None:
    try:
        row = jsonio.loads(line)
    except ValueError:
        if line.strip(b"\xef\xbb\xbf \t\r\n") and _CUT not in line[_END_KEPT - 64 : _END_KEPT + 64]:
            tally.skip("not_json" if line.endswith(b"\n") else "half_written")
        return None
    if isinstance(row, dict):
        return row
    tally.skip("unknown_row")
    return None


def _ends_of(start: bytes, file: BinaryIO, tally: Tally) -> bytes:
    """A huge line without its middle. When that lay in one string, as a written file does, the rest still parses."""
    tally.skip("too_long")
    tail = start[-_END_KEPT:]
    while not tail.endswith(b"\n") and (more := file.readline(_BUFFER)):
        tally.bytes += len(more)
        tail = (tail + more)[-_END_KEPT:]
    head = start[:_END_KEPT]
    escape = head.find(b"\\", -6)
    return (head if escape < 0 else head[:escape].rstrip(b"\\")) + _CUT + tail.lstrip(b'\\"')


def _from_utf16(file: BinaryIO, tally: Tally) -> Iterator[bytes]:
    """What PowerShell's `>` makes of a transcript."""
    with io.TextIOWrapper(file, "utf-16", "replace") as text:
        while line := text.readline(LONGEST_LINE):
            tally.bytes += 2 * len(line)
            yield line.encode()
