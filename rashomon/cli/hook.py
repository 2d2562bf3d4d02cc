"""`rashomon hook`, for its help page and for callers that come through the parser."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--install", metavar="ID", help="accepted for entries that the Go rashomon wrote; ignored")


def run(args: argparse.Namespace) -> int:
    from rashomon import hook

    hook.main()
    return 0
