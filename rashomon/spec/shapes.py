"""Checking a JSON value against a shape. Each shape is a function that yields (pointer, what is wrong and the fix)."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from rashomon.spec.strict import Pointer

    Problems = Iterator[tuple[Pointer, str]]
    Shape = Callable[[Any, Pointer], Problems]


def at(pointer: Pointer, words: str) -> tuple[Pointer, str]:
    """A problem that starts with its place, as a JSON pointer."""
    place = "".join("/" + str(part)[:40].replace("~", "~0").replace("/", "~1") for part in pointer)
    return pointer, f"{place or 'the file'} {words}"


def text(most: int = 4096, may_be_empty: bool = False, fault: Callable[[str], str] | None = None) -> Shape:
    """`fault` has the last word on a string that is otherwise fine."""

    def check(value: Any, pointer: Pointer) -> Problems:
        if not isinstance(value, str):
            yield at(pointer, "is not a string. Write it as text in double quotes.")
        elif not value and not may_be_empty:
            yield at(pointer, "is empty. Fill it in, or leave it out.")
        elif len(value) > most:
            yield at(pointer, f"has {len(value)} characters. Shorten it to {most}.")
        elif not value.isprintable() and any(
            c < " " or "\x7f" <= c <= "\x9f" or "\ud800" <= c < "\ue000" for c in value
        ):
            yield at(pointer, "holds a control character. Remove it; a regex needs `\\\\b` for `\\b`.")
        elif fault and (words := fault(value)):
            yield at(pointer, words)

    return check


def one_of(*choices: str) -> Shape:
    return text(fault=lambda value: "" if value in choices else f'is "{value[:40]}". Use one of: {", ".join(choices)}.')


def flag(value: Any, pointer: Pointer) -> Problems:
    if not isinstance(value, bool):
        yield at(pointer, "is not true or false. Write one of them, without quotes.")


def anything(value: Any, pointer: Pointer) -> Problems:
    if value is None or value in ("", [], {}):
        yield at(pointer, "is empty. Fill it in, or leave it out.")


def number(least: int, most: int) -> Shape:
    def check(value: Any, pointer: Pointer) -> Problems:
        if type(value) is not int or not least <= value <= most:
            wanted = f"the number {least}" if least == most else f"a whole number from {least} to {most}"
            yield at(pointer, f"is not {wanted}. Make it so.")

    return check


def list_of(item: Shape, most: int = 1024, may_be_empty: bool = False, unique: bool = False) -> Shape:
    def check(value: Any, pointer: Pointer) -> Problems:
        if not isinstance(value, list):
            yield at(pointer, "is not a list. Put it in square brackets.")
            return
        if not value and not may_be_empty:
            yield at(pointer, "is an empty list. Add an entry, or leave it out.")
        if len(value) > most:
            yield at(pointer, f"has {len(value)} entries. Keep at most {most}.")
        for index, entry in enumerate(value[:most]):
            yield from item(entry, (*pointer, index))
            if unique and entry in value[:index]:
                yield at((*pointer, index), "stands twice. Remove one.")

    return check


def map_of(key: Shape, item: Shape) -> Shape:
    def check(value: Any, pointer: Pointer) -> Problems:
        if not isinstance(value, dict) or not value:
            yield at(pointer, "is not an object with entries. Write one in braces, or leave it out.")
            return
        for name, entry in value.items():
            yield from key(name, (*pointer, name))
            yield from item(entry, (*pointer, name))

    return check


def record(required: dict[str, Shape], optional: dict[str, Shape]) -> Shape:
    known = {**required, **optional}

    def check(value: Any, pointer: Pointer) -> Problems:
        if not isinstance(value, dict):
            yield at(pointer, "is not an object. Write one in braces.")
            return
        for name in required:
            if name not in value:
                yield at(pointer, f'has no "{name}". Add it.')
        for name, entry in value.items():
            if name in known:
                yield from known[name](entry, (*pointer, name))
            else:
                yield at((*pointer, name), "is not a known key. " + _advice(name, list(known)))

    return check


def _advice(name: str, known: list[str]) -> str:
    letters = set(name.lower())
    close = min(known, key=lambda key: len(letters ^ set(key)) + abs(len(name) - len(key)))
    if len(letters ^ set(close)) <= 2 and abs(len(name) - len(close)) <= 2:
        return f'Did you mean "{close}"?'
    return f"Remove it, or use one of: {', '.join(known)}."
