"""`rashomon hook`, for its help page and for callers that come through the parser."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--install", metavar="ID", help="marks an entry in the settings, for `detach`; it has no effect here"
    )


def run(args: argparse.Namespace) -> int:
    from rashomon.hook import main

    main()
    return 0
