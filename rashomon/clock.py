"""The time as records hold it."""

from __future__ import annotations

import time


def now_ms() -> int:
    """Milliseconds of Unix time."""
    return time.time_ns() // 10**6
