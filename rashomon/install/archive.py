"""Write a zip whose bytes depend on its content alone. `zipfile` would import `urllib` by way of `pathlib`."""

from __future__ import annotations

import struct
from binascii import crc32

_VERSION = 20
_MADE_ON_UNIX = 3 << 8 | _VERSION
_JANUARY_1980 = 1 << 5 | 1
_PLAIN_FILE = 0o100644 << 16


def pack(entries: dict[str, bytes], offset: int) -> bytes:
    """A zip of uncompressed `entries`, to be placed `offset` bytes into a file."""
    body, directory = bytearray(), bytearray()
    for path, data in entries.items():
        name = path.encode("ascii")
        # The zeros are the flags, the method (stored), the time of day and the size of the extra field.
        facts = struct.pack(
            "<5H3L2H", _VERSION, 0, 0, 0, _JANUARY_1980, crc32(data), len(data), len(data), len(name), 0
        )
        place = struct.pack("<3H2L", 0, 0, 0, _PLAIN_FILE, offset + len(body))
        directory += b"PK\1\2" + struct.pack("<H", _MADE_ON_UNIX) + facts + place + name
        body += b"PK\3\4" + facts + name + data
    end = struct.pack("<4H2LH", 0, 0, len(entries), len(entries), len(directory), offset + len(body), 0)
    return bytes(body + directory + b"PK\5\6" + end)
