"""Install and remove the hooks, in an order that leaves a working setup wherever the process is killed."""

from __future__ import annotations

import contextlib
import os

from rashomon.errors import RashomonError
from rashomon.install import copy, edits, entries, undo
from rashomon.install.loader import COPY_NAME
from rashomon.install.settingsfile import SettingsFile, sweep_drafts
from rashomon.store.lock import open_locked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rashomon.store.home import Store

_PATIENCE = 5.0


def wanted(store: Store) -> dict[str, str]:
    """The command that `install` gives each event."""
    python = copy.interpreter()
    if not os.path.isabs(python):
        raise RashomonError("this Python does not know its own path. Run rashomon with the interpreter's full path.")
    return entries.commands(python, store.path(COPY_NAME), entries.install_id(store.root))


def installed(settings: SettingsFile) -> list[tuple[str, str]]:
    """Each (event, command) that this program wrote, for any store."""
    return [(event, command) for event, command in edits.commands_in(settings.values) if entries.our_install(command)]


def install(store: Store, path: str) -> bool:
    """Put this build in the store and one entry on each event, and say whether anything changed."""
    store.create()
    lock = open_locked(store.path("store.lock"), _PATIENCE)
    try:
        settings, commands = SettingsFile(path), wanted(store)
        for name in (COPY_NAME, undo.NAME):
            sweep_drafts(store.path(name))
        changed = copy.install(store.path(COPY_NAME))
        notes, present = undo.read(store), installed(settings)
        if not present or path not in notes:
            notes[path] = undo.Undo({}, not settings.exists, not os.path.isdir(os.path.dirname(path)))
        if sorted(present) == sorted(commands.items()):
            undo.write(store, notes)
            return changed
        # Entries of another store go too: both would record into the store that the session's environment names.
        without = edits.remove(settings.text, lambda command: bool(entries.our_install(command)), notes[path].blanks)
        text = edits.add(without, commands, notes[path].blanks)
        undo.write(store, notes)
        settings.write(text)
        return True
    finally:
        os.close(lock)


def remove(store: Store, path: str, is_target: Callable[[str], bool]) -> int:
    """Take out the entries whose command `is_target`, and count them. The store may be gone."""
    settings = SettingsFile(path)
    count = sum(is_target(command) for _, command in edits.commands_in(settings.values))
    if not count:
        return 0
    note = undo.read(store).get(path) or undo.Undo({})
    text = edits.remove(settings.text, is_target, note.blanks)
    delete = note.made_file and not text
    settings.write(None if delete else text)
    if delete and note.made_folder:
        with contextlib.suppress(OSError):  # It stays if anything else is in it.
            os.rmdir(os.path.dirname(path))
    return count


def of_install(install: str) -> Callable[[str], bool]:
    return lambda command: entries.any_install(command) == install
