"""`rashomon brief`: print what a session that starts in a folder is told about its project. It writes nothing."""

from __future__ import annotations

import argparse
import os

from rashomon.cli.terminal import printable
from rashomon.errors import RashomonError
from rashomon.steer import brief, wording
from rashomon.store.home import Store, locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="by default the working directory")


def run(args: argparse.Namespace) -> int:
    if not os.path.isdir(args.folder):
        raise RashomonError(f"{args.folder} is not a directory. Name a project's folder, or none for this one.")
    folder = os.path.abspath(args.folder)
    print(f"rashomon brief: {printable(folder)}")
    for name, text in brief.sections(folder, Store(locate()), _quote).items():
        print(f"  {name}: {text or 'none found'}")
    return 0


def _quote(text: str) -> str:
    return f'"{wording.clean(text, brief.LONGEST_QUOTE)}"'
