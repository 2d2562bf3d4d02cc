"""Edit a JSON document as text, so that all that is not edited stays byte for byte as it was.

Adding an item and then taking it out gives back the same text, unless the container was empty.
"""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SPACE = " \t\r\n"
_SPACES = re.compile(f"[{SPACE}]*")
# Numbers are only stepped over, and `float` takes one of any length.
DECODER = json.JSONDecoder(parse_int=float)


class Item:
    """An element of an array, or a member of an object with its `key`. `head` is the text of the key and colon."""

    def __init__(self, before: str, key: str | None, head: str, text: str, after: str = "") -> None:
        self.before, self.key, self.head, self.text, self.after = before, key, head, text, after


class Style:
    """How a document is laid out. With no `newline`, it is on one line."""

    def __init__(self, document: str) -> None:
        first = Container(document).items[:1]
        self.newline = "\r\n" if "\r\n" in document else "\n"
        self.step = "  "
        if first and "\n" in first[0].before:
            self.step = first[0].before.rpartition("\n")[2]
        elif first and "\n" not in document.strip(SPACE):
            self.newline = self.step = ""

    def line(self, depth: int) -> str:
        return self.newline + self.step * depth

    def write(self, value: Any, depth: int) -> str:
        text = json.dumps(value, indent=self.step if self.newline else None, ensure_ascii=False)
        return text.replace("\n", self.line(depth))


class Container:
    """One object or array, from text that is known to parse. Its items stay text."""

    def __init__(self, text: str) -> None:
        self.items: list[Item] = []
        start = _skip(text, 0) + 1
        self._opening = text[:start]
        end = start
        while text[_skip(text, end)] not in "]}":
            start = end
            if self.items:
                comma = _skip(text, end)
                self.items[-1].after, start = text[end:comma], comma + 1
            end = self._read_item(text, start)
        self._closing = text[end:]

    def _read_item(self, text: str, start: int) -> int:
        head = value = _skip(text, start)
        key = None
        if self._opening.endswith("{"):
            key, key_end = DECODER.raw_decode(text, head)
            value = _skip(text, _skip(text, key_end) + 1)
        end = DECODER.raw_decode(text, value)[1]
        self.items.append(Item(text[start:head], key, text[head:value], text[value:end]))
        return end

    def __str__(self) -> str:
        items = ",".join(item.before + item.head + item.text + item.after for item in self.items)
        return self._opening + items + self._closing

    def member(self, key: str) -> Item | None:
        """Of two members with one key the last counts, as in JavaScript."""
        return next((item for item in reversed(self.items) if item.key == key), None)

    def append(self, key: str | None, text: str, style: Style, depth: int) -> Item:
        """Add an item at the end. `depth` is the item's own."""
        if self.items:
            before = self.items[-1].before or " "
        else:
            before = style.line(depth)
            self._closing = style.line(depth - 1) + self._closing.lstrip(SPACE)
        self.items.append(Item(before, key, "" if key is None else f"{json.dumps(key)}: ", text))
        return self.items[-1]

    def keep(self, items: list[Item]) -> None:
        """Drop the other items. At least one stays."""
        items[0].before = self.items[0].before
        items[-1].after = ""
        self.items = items


def _skip(text: str, start: int) -> int:
    spaces = _SPACES.match(text, start)
    return spaces.end() if spaces else start
