"""The programs that can start a runner. Every shell call consults this, so it imports nothing."""

from __future__ import annotations

PROGRAMS: dict[str, str] = {"pytest": "python", "python": "python"}


def program_name(word: str) -> str:
    """The name to look up in PROGRAMS for a command's first word: `.venv/bin/python3.12` gives `python`."""
    name = word.rpartition("/")[2]
    return "python" if name.rstrip("0123456789.") in ("python", "pypy") else name
