"""Reading a lessons file: {"schema": "lessons/1", "lessons": [{"id": ..., "text": ...}]}. Other keys are ignored."""

from __future__ import annotations

import json
import os
import unicodedata

from rashomon import files
from rashomon.errors import RashomonError
from rashomon.steer.learning import rules

LIMIT = 1 << 20
_MOST_DEPTH = 32
_SHAPE = '{"schema": "lessons/1", "lessons": [{"id": "gen-first", "text": "..."}]}'


def read(path: str) -> list[object]:
    """The rows, each of which may still be unfit: `rules.row_fault` tells."""
    data = files.read(path, LIMIT + 1)
    try:
        if data is None:
            is_there = os.path.lexists(path)
            raise ValueError("it is not a regular file that can be read." if is_there else "there is no such file.")
        return parse(data)
    except ValueError as error:
        raise RashomonError(f"{path}: {error} Nothing was imported.") from None


def parse(data: bytes) -> list[object]:
    """Raises ValueError with the cause and the fix."""
    if len(data) > LIMIT:
        raise ValueError("it is over 1 MiB. Split it.")
    too_deep = ValueError(f"it is nested more than {_MOST_DEPTH} deep. Write it as {_SHAPE}.")
    try:
        document = json.loads(data, parse_int=float)  # Given bytes, it takes a BOM and UTF-16 too.
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error.msg}). Write it as {_SHAPE}.") from None
    except RecursionError:
        raise too_deep from None
    if _is_too_deep(document):
        raise too_deep
    rows = document.get("lessons") if isinstance(document, dict) else None
    if not isinstance(rows, list):
        raise ValueError(f'it has no "lessons" list. Write it as {_SHAPE}.')
    for number, row in enumerate(rows, 1):
        id = row.get("id") if isinstance(row, dict) else None
        if isinstance(id, str) and (rules.holds_secret(id) or rules.names_host(id)):
            raise ValueError(f"the id of lesson {number} is shaped like a secret or a host. Give it a plain name.")
    return rows


def tidy(text: str) -> str:
    """Without what only an editor's habits put there: split accents, no-break spaces and runs of spaces."""
    words = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip().split(" ")
    return " ".join(filter(None, words))


def _is_too_deep(document: object) -> bool:
    level = [document]
    for _ in range(_MOST_DEPTH + 1):
        holders = [value for value in level if isinstance(value, (dict, list))]
        level = [inner for value in holders for inner in (value.values() if isinstance(value, dict) else value)]
        if not holders:
            return False
    return True
