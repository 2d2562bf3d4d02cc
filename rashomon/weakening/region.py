"""Cuts two versions of a file down to the lines that differ and the tests around them."""

from __future__ import annotations

from rashomon.weakening.syntax import HELPER, Syntax

_REACH = 16_000
_ATTRIBUTE_LINES = 40


def changed_region(before: str, after: str, syntax: Syntax) -> tuple[str, str]:
    same_start = _shared(before, after)
    same_end = _shared(before[same_start:][::-1], after[same_start:][::-1])
    start = _widen_back(before, before.rfind("\n", 0, same_start) + 1, syntax)
    unread = len(before) - _widen_forward(before, len(before) - same_end, syntax)
    return before[start : len(before) - unread], after[start : len(after) - unread]


def _shared(first: str, second: str) -> int:
    """The length of the common start, by bisection, which leaves the comparing to C."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first.startswith(second[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _widen_back(text: str, start: int, syntax: Syntax) -> int:
    lines = text[max(0, start - _REACH) : start].split("\n")[:-1]
    while lines:
        line = lines.pop()
        start -= len(line) + 1
        header = syntax.header(line.strip())
        outermost = header and (header[0] != HELPER or syntax.test_marks or not line[0].isspace())
        if outermost and not _in_string(text, start, syntax):
            break
    for line in lines[: -_ATTRIBUTE_LINES - 1 : -1]:
        if not line.strip():
            break
        start -= len(line) + 1
    return start


def _in_string(text: str, at: int, syntax: Syntax) -> bool:
    return any(opening == closing and text.count(opening, 0, at) % 2 for opening, closing in syntax.blocks)


def _widen_forward(text: str, end: int, syntax: Syntax) -> int:
    """Goes to the second header, as the change may be in the attributes of the first."""
    headers = 0
    for line in text[end : end + _REACH].split("\n"):
        if syntax.header(line.strip()):
            headers += 1
            if headers > 1 and not _in_string(text, end, syntax):
                break
        end += len(line) + 1
    return min(end, len(text))
