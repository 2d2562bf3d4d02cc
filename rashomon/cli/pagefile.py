"""Where `--html FILE` puts its page."""

from __future__ import annotations

import argparse
import os
import sys

from rashomon.cli.terminal import printable

STDOUT = "-"


def page_path(path: str) -> str:
    """An argparse type. With its value left out, the flag would take a transcript's name and write over it."""
    if not path or os.path.isdir(path) or path.endswith(".jsonl"):
        raise argparse.ArgumentTypeError(f"{printable(path)!r} cannot be the page. Give a name such as page.html")
    return path


def write_page(path: str, page: str) -> None:
    """A new file is private, since a page quotes the agent's messages."""
    if path == STDOUT:
        sys.stdout.buffer.write(page.encode())
        return
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(page.encode())
