"""The store's install.json: which settings files have our entries, and what gives each its old bytes back."""

from __future__ import annotations

from rashomon import files, jsonio
from rashomon.host import settings as host
from rashomon.install import edits
from rashomon.install.jsontext import SPACE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.store.home import Store

NAME = "install.json"
_LIMIT = 64 << 20
_BLANKS = {edits.DOCUMENT: ("", "{}"), host.HOOKS: ("null", "{}")} | dict.fromkeys(host.TIMEOUTS, ("null", "[]"))
_NO_SPACE = str.maketrans("", "", SPACE)


class Undo:
    """`blanks` is as in `edits`. The flags say that `watch` made the file, and its folder."""

    def __init__(self, blanks: dict[str, str], made_file: bool = False, made_folder: bool = False) -> None:
        self.blanks, self.made_file, self.made_folder = blanks, made_file, made_folder


def read(store: Store) -> dict[str, Undo]:
    """By settings path. A damaged record reads as none: `detach` then still works, short of the last byte."""
    try:
        noted = jsonio.loads(files.read(store.path(NAME), _LIMIT) or b"")["settings"]
        return {path: _checked(**fields) for path, fields in noted.items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        return {}


def _checked(blanks: dict[str, Any], made_file: object, made_folder: object) -> Undo:
    # This text goes into the person's settings, so nothing but an empty container may pass.
    safe = {key: text for key, text in blanks.items() if text.translate(_NO_SPACE) in _BLANKS.get(key, ())}
    return Undo(safe, made_file is True, made_folder is True)


def write(store: Store, notes: dict[str, Undo]) -> None:
    record = {"settings": {path: vars(undo) for path, undo in notes.items()}}
    files.replace(store.path(NAME), jsonio.dumps(record).encode() + b"\n")
