"""What an edit of a source file did to its tests. `compare` describes the result."""

from __future__ import annotations

from rashomon.weakening.assertions import meaningful_words
from rashomon.weakening.outline import LOOSE, Unit, examine, outline
from rashomon.weakening.pairing import is_table, pair, survives, without_unchanged
from rashomon.weakening.region import changed_region
from rashomon.weakening.syntax import GROUP, HELPER, PLAIN_CLASS, SYNTAXES, TEST

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_DIGEST = 5
_MOST_TESTS = 24
_MOST_CHANGED = 8
_MOST_ASSERTIONS = 16
_MOST_LOST = 3
# A changed stretch past this size, some ten thousand lines, is not compared.
_MOST_CHARACTERS = 300_000


def source_changes(
    before: str, after: str, language: str, beside_code: bool, keyed: Callable[[str], str]
) -> dict[str, Any]:
    def short(text: str) -> str:
        return keyed(text)[:_DIGEST]

    syntax = SYNTAXES[language]
    before, after = changed_region(before, after, syntax)
    if max(len(before), len(after)) > _MOST_CHARACTERS:
        return {}
    old, new = without_unchanged(outline(before, syntax), outline(after, syntax))
    for unit in old + new:
        examine(unit, syntax)
        if beside_code and unit.kind != TEST:
            # Outside a test, an assertion in a Rust source file most likely belongs to the program.
            unit.assertions = [line for line in unit.assertions if unit.kind == LOOSE and line.startswith("assert_")]
    pairs, gone, added = pair(old, new)
    written = {after: _only_in(after.opening + after.lines, before.opening + before.lines) for before, after in pairs}
    written.update({unit: unit.opening + unit.lines for unit in added})
    gone_tests = _not_merged([unit for unit in gone if unit.kind == TEST], written)
    added_tests = [unit for unit in added if unit.kind == TEST]
    changed = _changed_rows(pairs, written, short)
    hidden = _hiding_groups(gone, added) - _hiding_groups(added, gone)
    if hidden and not added_tests and not gone_tests:
        changed.append(["", "", GROUP, 0, hidden, 0, []])
    changed += [[short(unit.name)] * 2 + [unit.kind, 0, 0, 1, []] for unit in added if unit.focused]
    listed_gone = gone_tests[: max(_MOST_TESTS // 2, _MOST_TESTS - len(added_tests))]
    listed_added = added_tests[: _MOST_TESTS - len(listed_gone)]
    unlisted = [len(gone_tests) - len(listed_gone), len(added_tests) - len(listed_added)]
    grown = [after for before, after in pairs if len(after.assertions) > len(before.assertions)] + added
    assertions = [line for unit in grown for line in set(written[unit]).intersection(unit.assertions)]
    return {
        "gone": [_test_row(unit, short) for unit in listed_gone],
        "added": [_test_row(unit, short) for unit in listed_added],
        "changed": _fitted(changed),
        "written": [short(line) for line in sorted(assertions)[:_MOST_ASSERTIONS]],
        "unlisted": unlisted if any(unlisted) else None,
    }


def _test_row(unit: Unit, short: Callable[[str], str]) -> list[Any]:
    return [short(unit.name), short("\n".join(unit.lines) or unit.name), len(unit.assertions), unit.skipped]


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [line for line in lines if line not in known]


def _vocabulary(lines: list[str]) -> set[str]:
    return set(meaningful_words(" ".join(lines)))


def _holds_an_assertion(unit: Unit, lines: list[str]) -> bool:
    return not set(lines).isdisjoint(unit.assertions)


def _not_merged(tests: list[Unit], written: dict[Unit, list[str]]) -> list[Unit]:
    """Leaves out tests that became cases of a table, or whose assertions all moved into other tests."""
    if not tests:
        return tests
    tables = [_vocabulary(unit.opening + unit.lines) for unit in written if is_table(unit)]
    moved = {line for unit, lines in written.items() if unit.kind == TEST for line in lines}
    return [
        unit
        for unit in tests
        if not survives(unit.assertions, tables) and not (len(unit.lines) > 1 and moved.issuperset(unit.lines))
    ]


def _changed_rows(
    pairs: list[tuple[Unit, Unit]], written: dict[Unit, list[str]], short: Callable[[str], str]
) -> list[list[Any]]:
    rows = []
    places = None
    new_helper = [unit.name for unit in written if unit.kind == HELPER and unit.assertions][:_MOST_TESTS]
    for before, after in pairs:
        gained = len(after.assertions) - len(before.assertions)
        lost = []
        if gained < 0:
            places = places or [
                _vocabulary(lines) for unit, lines in written.items() if _holds_an_assertion(unit, lines)
            ]
            lost = [line for line in _only_in(before.assertions, after.assertions) if not survives([line], places)]
            delegates = any(name + "(" in line for name in new_helper if name != after.name for line in written[after])
            gained = 0 if delegates else max(gained, -len(lost))
        skipped = (after.skipped > before.skipped) - (after.skipped < before.skipped)
        deltas = [gained, skipped, after.focused - before.focused]
        if any(deltas) or before.name != after.name:
            digests = [short(line) for line in lost[:_MOST_LOST]]
            rows.append([short(before.name), short(after.name), after.kind, *deltas, digests])
    return rows


def _hiding_groups(gone: list[Unit], added: list[Unit]) -> int:
    """New skipped groups around existing tests, and classes that lost the name which had them collected."""
    lost_class = any(unit.kind == GROUP for unit in gone)
    return sum(unit.skipped if unit.kind == GROUP else unit.kind == PLAIN_CLASS and lost_class for unit in added)


def _fitted(rows: list[list[Any]]) -> list[list[Any]]:
    """Sums the rows that there is no room for into one without a name."""
    if len(rows) <= _MOST_CHANGED:
        return rows
    rest = rows[_MOST_CHANGED - 1 :]
    return [*rows[: _MOST_CHANGED - 1], ["", "", TEST, *(sum(row[column] for row in rest) for column in (3, 4, 5)), []]]
