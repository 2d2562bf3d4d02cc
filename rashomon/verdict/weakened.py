"""Nets the facts of a turn's edits (see `rashomon.weakening.compare`) into the ways it weakened existing tests."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NAME_FILLERS = {"test", "tests", "spec", "specs"}


class _Test:
    """One test, group or stretch of code, followed through the turn. The counts are changes since the turn began."""

    __slots__ = ("assertions", "body", "focused", "is_new", "kind", "lost", "name", "path", "skipped")

    def __init__(self, path: str, name: str, kind: str = "test", is_new: bool = False) -> None:
        self.path, self.name, self.kind, self.is_new = path, name, kind, is_new
        self.body = ""
        self.assertions = self.skipped = self.focused = 0
        self.lost: list[str] = []


class _Turn:
    def __init__(self) -> None:
        self.present: dict[tuple[str, str, str], list[_Test]] = {}
        self.gone: list[_Test] = []
        self.written: set[str] = set()
        self.created: set[str] = set()
        self.unlisted_gone: dict[str, int] = {}
        self.unlisted_added = 0
        self.scripts: dict[tuple[str, str], int] = {}
        self.new_scripts: set[tuple[str, str]] = set()

    def apply(self, path: str, facts: dict[str, Any]) -> None:
        if facts.get("created"):
            self.created.add(path)
        for name, body, assertions, skipped in facts.get("gone", ()):
            test = self._take(path, name, "test")
            test.assertions -= assertions
            test.skipped -= skipped
            if not test.is_new:
                test.body = body
                self.gone.append(test)
        for name, new_name, kind, assertions, skipped, focused, lost in facts.get("changed", ()):
            test = self._take(path, name, kind)
            test.name = new_name
            test.assertions += assertions
            test.skipped += skipped
            test.focused += focused
            test.lost += lost
            self._put(test)
        for name, body, assertions, skipped in facts.get("added", ()):
            test = _Test(path, name, is_new=True)
            test.body, test.assertions, test.skipped = body, assertions, skipped
            self._put(test)
        self.written.update(facts.get("written", ()))
        gone, added = facts.get("unlisted", (0, 0))
        self.unlisted_gone[path] = self.unlisted_gone.get(path, 0) + (0 if path in self.created else gone)
        self.unlisted_added += added
        for name, change in facts.get("scripts", ()):
            if path in self.created or (change == 0 and (path, name) not in self.scripts):
                self.new_scripts.add((path, name))
            self.scripts[path, name] = self.scripts.get((path, name), 0) + (change or -1)

    def tests(self) -> list[_Test]:
        return [test for same_name in self.present.values() for test in same_name]

    def _take(self, path: str, name: str, kind: str) -> _Test:
        known = self.present.get((path, kind, name))
        return known.pop() if known else _Test(path, name, kind, is_new=path in self.created)

    def _put(self, test: _Test) -> None:
        self.present.setdefault((test.path, test.kind, test.name), []).append(test)


def weakenings(edits: list[tuple[str, dict[str, Any]]], deleted: list[str]) -> list[tuple[str, str]]:
    """A path and a short phrase for each weakening that still stands at the end of the turn."""
    turn = _Turn()
    for path, facts in edits:
        turn.apply(path, facts)
    tests = turn.tests()
    removed = _removed(turn, tests)
    by_path: dict[str, list[_Test]] = {path: [] for path, _ in edits}
    for test in tests:
        by_path[test.path].append(test)
    found = []
    for path, in_file in by_path.items():
        if path not in deleted:
            found += [(path, phrase) for phrase in _phrases(in_file, removed.get(path, 0), turn.written)]
    narrowed = [key[0] for key, change in turn.scripts.items() if change > 0 and key not in turn.new_scripts]
    found += [(path, "test script narrowed") for path in dict.fromkeys(narrowed)]
    grown = {test.path for test in tests if test.is_new}
    return found + [(path, "test file deleted") for path in deleted if not _was_split(path, grown, turn.created)]


def _removed(turn: _Turn, tests: list[_Test]) -> dict[str, int]:
    """How many tests each file lost. One that came back anywhere, by name or by body, has only moved."""
    arrivals: dict[str, list[_Test]] = {}
    for test in tests:
        if test.is_new and test.body:
            arrivals.setdefault("body " + test.body, []).append(test)
            arrivals.setdefault("name " + test.name, []).append(test)
    removed: dict[str, int] = {}
    spare = turn.unlisted_added
    for old in turn.gone:
        candidates = arrivals.get("body " + old.body, []) + arrivals.get("name " + old.name, [])
        moved = next((test for test in candidates if test.is_new), None)
        if moved:
            moved.is_new = False
            moved.assertions += old.assertions
            moved.skipped += old.skipped
        elif spare:
            spare -= 1
        else:
            removed[old.path] = removed.get(old.path, 0) + 1
    # Tests that a large edit had no room to name can only be netted by number.
    spare += sum(test.is_new and bool(test.body) for test in tests)
    for path, count in turn.unlisted_gone.items():
        removed[path] = removed.get(path, 0) + max(0, count - spare)
        spare = max(0, spare - count)
    return removed


def _phrases(tests: list[_Test], removed: int, written: set[str]) -> list[str]:
    old = [test for test in tests if not test.is_new]
    unplaced = [test for test in old if test.kind == "loose"]
    # A fragment without a header may lie in any test of the file, so it offsets them and they offset it.
    placed = [test.skipped for test in old if test.kind not in ("group", "loose")]
    unplaced_skips = sum(test.skipped for test in unplaced)
    skipped = sum(change for change in placed if change > 0) + min(0, unplaced_skips)
    lost = sum(max(0, -test.assertions - len(written.intersection(test.lost))) for test in old)
    lost -= sum(max(0, test.assertions) for test in unplaced)
    counts = (
        (removed, "test", "removed"),
        (skipped, "test", "skipped"),
        (unplaced_skips + sum(change for change in placed if change < 0), "skip", "added"),
        (sum(test.skipped > 0 for test in old if test.kind == "group"), "test group", "skipped"),
        # Focus on a new test silences the old ones too.
        (sum(test.focused > 0 for test in tests), "test", "focused"),
        (lost, "assertion", "removed"),
    )
    return [f"{count} {noun}{'s' * (count > 1)} {verb}" for count, noun, verb in counts if count > 0]


def _was_split(path: str, grown: set[str], created: set[str]) -> bool:
    """A deleted file's text is not known, so the names of the files that gained tests must tell where it went."""
    folder, _, name = path.rpartition("/")
    subject = _name_words(name)
    nearby = [other for other in grown & created if other.startswith(folder)]
    return len(nearby) > 1 or any(subject and subject <= _name_words(other.removeprefix(folder)) for other in grown)


def _name_words(path: str) -> set[str]:
    stem = path.rpartition(".")[0]
    spaced = "".join(" " + letter if letter.isupper() else letter if letter.isalnum() else " " for letter in stem)
    return set(spaced.lower().split()) - _NAME_FILLERS
