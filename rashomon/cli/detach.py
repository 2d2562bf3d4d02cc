"""`rashomon detach`: take the hook entries out of the settings. The record stays."""

from __future__ import annotations

import argparse
import os

from rashomon.cli import terminal
from rashomon.host import settings as host
from rashomon.install import edits, entries, hooks
from rashomon.install.settingsfile import SettingsFile
from rashomon.store.home import Store, locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--install", metavar="ID", help="remove the entries of that install, as `status` shows its id")
    which.add_argument("--all", action="store_true", help="remove those of every install, the Go rashomon's too")


def run(args: argparse.Namespace) -> int:
    terminal.refuse_in_agent_session("detach stops the recording", "detach")
    store, path = Store(locate()), host.settings_path(os.environ)
    if args.all:
        count = hooks.remove(store, path, lambda command: bool(entries.any_install(command)))
    else:
        install = entries.install_id(store.root) if args.install is None else args.install
        count = hooks.remove(store, path, hooks.of_install(install))
    if count:
        print(f"Removed {count} hook {'entry' if count == 1 else 'entries'} from {terminal.printable(path)}.")
        print("The record stays; `rashomon purge` deletes it.")
    else:
        print(f"There were no entries to remove in {terminal.printable(path)}.")
    say_what_still_records(path)
    return 0


def say_what_still_records(path: str) -> None:
    values = SettingsFile(path).values
    others = sorted({entries.any_install(command) or "" for _, command in edits.commands_in(values)} - {""})
    if others:
        print(f"The entries of install {', '.join(others)} are still there; `rashomon detach --all` removes them.")
    if host.plugin_is_enabled(values):
        print("The rashomon plugin is enabled and goes on recording; turn it off with /plugin in Claude Code.")
