"""Source text as a flat list of tests, groups and helpers. Indentation tells where each ends, so fragments work."""

from __future__ import annotations

from rashomon.weakening.assertions import is_assertion
from rashomon.weakening.syntax import GROUP, HELPER, TEST, Syntax

# The lines that stand in no function, or in one whose header the fragment lacks.
LOOSE = "loose"

_SKIP_OPTIONS = (".skip", ".todo", ".fixme", ".failing", ".fails", ".runIf", "skip: true", ", skip:", ", :skip")
_FOCUS_OPTIONS = (".only", "only: true", "focus: true", ", :focus")
_ASSIGNMENTS = ("skip =", "pending =", "pending <<", "skip +=", "pending +=")
_CLOSERS = (")", "}", "]", "{")
_LONGEST_LINE = 500


class Unit:
    __slots__ = ("assertions", "focused", "indent", "kind", "lines", "name", "opening", "skipped")

    def __init__(self, kind: str, name: str, indent: int) -> None:
        self.kind = kind
        self.name = name
        self.indent = indent
        self.opening: list[str] = []
        self.lines: list[str] = []
        self.assertions: list[str] = []
        self.skipped = 0
        self.focused = 0


def outline(text: str, syntax: Syntax) -> list[Unit]:
    """The units of the text. Only their lines are filled in: `examine` does the rest for those that changed."""
    units = [Unit(LOOSE, "", -1)]
    open_units = units[:]
    attributes: list[str] = []
    depth = 0
    for raw in _without_blocks(text, syntax).split("\n"):
        line = raw.strip()[:_LONGEST_LINE]
        if not line or (line.startswith(syntax.comment) and not line.startswith(syntax.skips)):
            continue
        indent = len(raw) - len(raw.lstrip())
        while indent <= open_units[-1].indent and not line.startswith(_CLOSERS):
            open_units.pop()
        while line.startswith(syntax.test_marks) and (" void " in line or " fn " in line):
            mark, _, line = line.partition(" ")
            attributes.append(mark)
        header = syntax.header(line)
        if header and not _is_local(header[0], line, open_units[-1], attributes):
            marked = header[0] == HELPER and any(mark.startswith(syntax.test_marks) for mark in attributes)
            fixture = any("fixture" in mark and "usefixtures" not in mark for mark in attributes[:1])
            unit = Unit(TEST if marked else HELPER if fixture else header[0], header[1], indent)
            unit.opening, attributes, depth = [*attributes, line], [], 0
            units.append(unit)
            open_units.append(unit)
        elif depth > 0 or line.startswith(syntax.attribute):
            attributes.append(line)
            depth += line.count("(") - line.count(")")
        elif line[0] in "'\"" and open_units[-1].kind in (TEST, GROUP) and not open_units[-1].name:
            # A formatter puts a long title on a line of its own.
            open_units[-1].name = line[1:].partition(line[0])[0]
        elif line.strip(")}];,") not in ("", "end"):
            open_units[-1].lines += [*attributes, line]
            attributes = []
    units[0].lines += attributes
    return units


def examine(unit: Unit, syntax: Syntax) -> None:
    header = unit.opening[-1] if unit.opening else ""
    previous = ""
    for line in unit.opening + unit.lines:
        if (line + " ").startswith(syntax.skips) and not line.startswith(_ASSIGNMENTS):
            unit.skipped += 1
        elif is_assertion(line, previous, syntax):
            unit.assertions.append(line)
        previous = line
    if unit.kind in (TEST, GROUP):
        options = header.replace(unit.name, "", 1) if unit.name else header
        unit.focused = int(header.startswith(syntax.focuses) or any(mark in options for mark in _FOCUS_OPTIONS))
        returns_at_once = len(unit.lines) > 1 and unit.lines[0] in ("return", "return;")
        skips_by_option = not header.startswith(syntax.skips) and any(mark in options for mark in _SKIP_OPTIONS)
        unit.skipped += returns_at_once or skips_by_option


def _is_local(kind: str, line: str, parent: Unit, attributes: list[str]) -> bool:
    """A function or class that a test defines for its own use is a part of that test."""
    return parent.kind == TEST and (kind != TEST or line.startswith("def ")) and not attributes


def _without_blocks(text: str, syntax: Syntax) -> str:
    """Drops block comments and strings of several lines, since tests written inside them do not run."""
    for opening, closing in syntax.blocks:
        kept, done = [], 0
        start = text.find(opening)
        while start >= 0:
            # "/*" is also a part of globs, so it opens a comment only after a space.
            if opening != closing and text[start - 1 : start].strip():
                start = text.find(opening, start + 1)
                continue
            end = text.find(closing, start + len(opening))
            if end < 0:
                break
            end += len(closing)
            if text.find("\n", start, end) >= 0:
                kept.append(text[done:start])
                done = end
            start = text.find(opening, end)
        text = "".join(kept) + text[done:]
    return text
