"""The tree that a shell line is parsed into."""

from __future__ import annotations


class Unreadable(Exception):
    """The line is not valid shell, or is past a limit. The message says which."""


class Expansion:
    """`$NAME`, `${...}`, `$(...)` and the like. `body` is the command that it runs, if any."""

    __slots__ = ("body", "name", "quoted", "text")

    def __init__(self, text: str, name: str, body: Node | None, quoted: bool) -> None:
        self.text = text
        self.name = name
        self.body = body
        self.quoted = quoted


class Word:
    """`raw` is the word as typed, and `parts` are its pieces with the quotes taken off."""

    __slots__ = ("parts", "raw")

    def __init__(self, raw: str, parts: list[str | Expansion]) -> None:
        self.raw = raw
        self.parts = parts


class Redirect:
    """`2>log` is ("2", ">", log). A heredoc's target is its text."""

    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target


class Node:
    """One command, simple or compound.

    kind        children                        words
    simple      -                               assignments, then the command
    test        -                               what stands in [[ ]] or (( ))
    list        commands, in order
    chain       a command, then and/or nodes
    and, or     the command after && or ||
    pipe        its members
    not, background, subshell, stderr-too (the left of |&): one command
    if          condition, then, ..., else
    while, until: condition, body
    for         body                            the variable, then its values
    case        one list for each branch        the subject
    function    body                            its name
    """

    __slots__ = ("children", "kind", "redirects", "words")

    def __init__(self, kind: str, children: list[Node] | None = None, words: list[Word] | None = None) -> None:
        self.kind = kind
        self.children = children or []
        self.words = words or []
        self.redirects: list[Redirect] = []
