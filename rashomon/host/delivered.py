"""The notes that the host has passed on to the model, as its transcript shows them."""

from __future__ import annotations

import os

from rashomon import files, jsonio
from rashomon.host.recent import LIMIT, text_of

_MARK = b"hook_additional_context"
# A note's row follows its hook closely, so the first read nearly always finds it.
READS = (128 << 10, LIMIT)


def size_of(transcript: str) -> int:
    try:
        return os.stat(transcript).st_size
    except (OSError, ValueError):
        return 0


def notes_from(transcript: str, start: int, size: int) -> list[str] | None:
    """The notes in `size` bytes from `start`. None when the transcript cannot be read, or ends before that."""
    data = files.read(transcript, size, start)
    if not data:
        return None
    notes, at = [], 0
    while (found := data.find(_MARK, at)) >= 0:
        at = data.find(b"\n", found) + 1 or len(data)
        try:
            attachment = jsonio.loads(data[data.rfind(b"\n", 0, found) + 1 : at])["attachment"]
            if attachment["type"] == _MARK.decode():
                notes += [text_of(attachment), *(part for part in attachment["content"] if isinstance(part, str))]
        except (ValueError, KeyError, TypeError):
            continue
    return notes
