"""Finds each test of the old text again in the new one, under its own name or another."""

from __future__ import annotations

from rashomon.weakening.assertions import meaningful_words, words
from rashomon.weakening.outline import Unit
from rashomon.weakening.syntax import GROUP, TEST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Pairing = tuple[list[tuple[Unit, Unit]], list[Unit], list[Unit]]

# Comparing every old test with every new one is kept for edits of ordinary size.
_MOST_COMPARISONS = 2500
_MOST_LINES = 60
_TABLE_MARKS = ("parametrize", ".each", "for ", "Parameterized", "#[case", "subTest")


def without_unchanged(old: list[Unit], new: list[Unit]) -> tuple[list[Unit], list[Unit]]:
    _, old, new = _pair_by(old, new, lambda unit: (unit.kind, *unit.opening, *unit.lines))
    return old, new


def pair(old: list[Unit], new: list[Unit]) -> Pairing:
    """The units that are in both texts, those that are gone and those that were added."""
    named, old, new = _pair_by(old, new, lambda unit: (unit.kind, unit.name))
    renamed, old, new = _pair_by(old, new, lambda unit: (unit.kind, *unit.lines))
    similar, old, new = _pair_by_likeness(old, new)
    return named + renamed + similar, old, new


def survives(lines: list[str], destinations: list[set[str]]) -> bool:
    """True when nearly all the names and values in these lines are in one of the places that the edit wrote."""
    wanted = set(meaningful_words(" ".join(lines[:_MOST_LINES])))
    return bool(wanted) and any(len(wanted & place) >= 0.8 * len(wanted) for place in destinations[:_MOST_LINES])


def is_table(unit: Unit) -> bool:
    """True for a test that runs many cases, into which others may have been merged."""
    text = "\n".join(unit.opening + unit.lines)
    return any(mark in text for mark in _TABLE_MARKS)


def _pair_by(old: list[Unit], new: list[Unit], key: Callable[[Unit], tuple[str, ...]]) -> Pairing:
    waiting: dict[tuple[str, ...], list[Unit]] = {}
    for unit in reversed(new):
        waiting.setdefault(key(unit), []).append(unit)
    return _split([(unit, same.pop()) for unit in old if (same := waiting.get(key(unit)))], old, new)


def _pair_by_likeness(old: list[Unit], new: list[Unit]) -> Pairing:
    if not old or not new:
        return [], old, new
    if len(old) * len(new) > _MOST_COMPARISONS:
        return _pair_by(old, new, lambda unit: (unit.kind,))
    traits = {unit: _traits(unit) for unit in new}
    pairs = []
    for unit in old:
        name, body = _traits(unit)
        scores = {
            other: max(_overlap(body, other_body), (_overlap(body, other_body) + _overlap(name, other_name)) * 0.7)
            for other, (other_name, other_body) in traits.items()
            if other.kind == unit.kind
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best and (scores[best] >= 0.5 or unit.kind == GROUP):
            pairs.append((unit, best))
            del traits[best]
    return _split(pairs, old, new)


def _traits(unit: Unit) -> tuple[set[str], set[str]]:
    """The words of the name, and the pairs of neighbouring words in the body."""
    name = "".join(" " + letter if letter.isupper() else letter for letter in unit.name)
    body = meaningful_words(" ".join(unit.lines[:_MOST_LINES]))
    return set(words(name)) - {TEST, "should"}, {f"{first} {second}" for first, second in zip(body, body[1:])}


def _overlap(first: set[str], second: set[str]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _split(pairs: list[tuple[Unit, Unit]], old: list[Unit], new: list[Unit]) -> Pairing:
    taken = {unit for both in pairs for unit in both}
    return pairs, [unit for unit in old if unit not in taken], [unit for unit in new if unit not in taken]
