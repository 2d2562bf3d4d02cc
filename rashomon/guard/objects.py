"""A DetIO store keeps long outputs under their SHA-256. A response that refers to one counts as showing its text."""

from __future__ import annotations

from rashomon import files
from rashomon.digests import sha256

_ADDRESS_SIZES = (12, 64)
_MOST_OBJECTS, _LARGEST_OBJECT = 16, 1 << 20


def referred_to(response: str, store: str) -> list[str]:
    """An object that is missing, or does not match its address, shows nothing."""
    texts = []
    references = response.replace(f"{store}/objects/", "detio://").split("detio://", _MOST_OBJECTS)[1:]
    for start in (reference[:65] for reference in references):
        address = start[: len(start) - len(start.lstrip("0123456789abcdef"))]
        data = files.read(f"{store}/objects/{address}", _LARGEST_OBJECT) if len(address) in _ADDRESS_SIZES else None
        if data and sha256(data).startswith(address):
            texts.append(data.decode("utf-8", "replace"))
    return texts
