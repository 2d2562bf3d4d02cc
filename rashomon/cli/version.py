"""`rashomon version`."""

from __future__ import annotations

import argparse

from rashomon import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    print(__version__)
    return 0
