"""A spec or task file as a whole: its value and its digest, or every problem with its line."""

from __future__ import annotations

import os

from rashomon import files
from rashomon.digests import sha256, to_bytes
from rashomon.spec import schema, strict
from rashomon.spec.load import LIMIT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from rashomon.spec.strict import Pointer

    Checker = Callable[[Any], Iterator[tuple[Pointer, str]]]

TASK_LIMIT = 4 << 10
MOST_PROBLEMS = 200


class Document:
    """With any problem, nothing of it applies and it has no digest."""

    def __init__(self, problem: str = "", line: int = 1) -> None:
        self.value: dict[str, Any] = {}
        self.digest = ""
        self.lines: dict[Pointer, int] = {}
        self.problems = [(line, problem)] if problem else []


def read_spec(path: str) -> Document:
    return _read(path, LIMIT, schema.spec_problems)


def read_task(path: str) -> Document:
    return _read(path, TASK_LIMIT, schema.task_problems)


def parse_spec(data: bytes) -> Document:
    return _parse(data, LIMIT, schema.spec_problems)


def _read(path: str, limit: int, checker: Checker) -> Document:
    data = files.read(path, limit + 1, follow=False)
    if data is not None:
        return _parse(data, limit, checker)
    if os.path.islink(path):
        return Document("it is a symbolic link. Put the file itself here.")
    if os.path.isfile(path):
        return Document("it cannot be read. Check its permissions.")
    return Document("it is not a regular file. Put a JSON file here.")


def _parse(data: bytes, limit: int, checker: Checker) -> Document:
    if len(data) > limit:
        return Document(f"it is larger than {limit >> 10} KiB. Shorten it.")
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0" in data[:2]:
        return Document("it is UTF-16. Save it as UTF-8.")
    try:
        text = data.decode().removeprefix("\ufeff")
        if not text.strip():
            return Document("it is empty. Write a JSON object in it.")
        reader = strict.Reader(text)
        value = reader.document()
    except UnicodeDecodeError as error:
        return Document("it is not UTF-8. Save it as UTF-8.", data.count(b"\n", 0, error.start) + 1)
    except strict.Malformed as error:
        return Document(error.args[1], error.args[0])
    document = Document()
    repeated = [(line, f'the key "{key[:60]}" stands twice. Remove one.') for line, key in reader.repeated]
    found = [(reader.lines[pointer], text) for _, (pointer, text) in zip(range(MOST_PROBLEMS), checker(value))]
    document.problems = sorted(repeated + found, key=lambda problem: problem[0])[:MOST_PROBLEMS]
    if not document.problems:
        document.value, document.lines = value, reader.lines
        document.digest = "sha256:" + sha256(to_bytes(strict.canonical(value)))
    return document
