"""Matching paths against globs, in time bounded by the pattern's length times the path's."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


def matches(pattern: str, path: str) -> bool:
    """Whether a spec's glob covers a project-relative path, or a folder above it.

    `*` and `?` stay inside a segment, and `**` is any number of segments. A pattern whose only slash, if any,
    is at its end matches at any depth.
    """
    segments = _segments(pattern)
    if not segments:
        return False
    if "/" not in pattern.rstrip("/"):
        segments.insert(0, "**")
    return wildcard_match([*segments, "**"], _segments(path), "**", _segment_fits)


def wildcard_match(pattern: Sequence[Any], items: Sequence[Any], star: str, fits: Callable[[Any, Any], bool]) -> bool:
    """Whether a pattern spans all items, where `star` takes any run of them and each other part one that it fits.

    Only the latest star is ever retried: whatever an earlier one could take, this one can take as well.
    """
    part = item = 0
    after_star = star_end = -1
    while item < len(items):
        if part < len(pattern) and pattern[part] == star:
            part += 1
            after_star, star_end = part, item
        elif part < len(pattern) and fits(pattern[part], items[item]):
            part += 1
            item += 1
        elif after_star < 0:
            return False
        else:
            star_end += 1
            part, item = after_star, star_end
    return all(rest == star for rest in pattern[part:])


def _segments(path: str) -> list[str]:
    return [segment for segment in path.split("/") if segment not in ("", ".")]


def _segment_fits(pattern: str, name: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return pattern == name
    return wildcard_match(pattern, name, "*", lambda wanted, char: wanted in ("?", char))
