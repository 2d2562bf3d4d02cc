"""Which lines assert something that could be false."""

from __future__ import annotations

from rashomon.weakening.syntax import Syntax

_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_COMPARISONS = (" == ", " is ", ").toBeTruthy(", ").isTrue(", ").toBe(", ").toEqual(", ").to eq(", ").to be ")
_FRAMEWORK = frozenset(
    "assert asserttrue assertfalse assertequal assertequals assertthat assertions expect require self t eq equal "
    "equals to be tobe toequal tobetruthy truthy ok is istrue isequalto strictequal not await".split()
)
_ALWAYS_TRUE = (" or True", "|| true", "assert True or ", "(true ||")
_ANYWHERE = (".assert_", ".should", ".must_", "=> expect(", "{ expect", "{ is_expected", "{ assert", ": assert ")


def words(text: str) -> list[str]:
    return text.encode("utf-8", "replace").translate(_SPACES).decode("utf-8", "replace").lower().split()


def meaningful_words(text: str) -> list[str]:
    """The words of a line without those that every assertion has."""
    return [word for word in words(text) if word not in _FRAMEWORK]


def is_assertion(line: str, previous: str, syntax: Syntax) -> bool:
    if line.startswith(("await ", "return ")):
        line = line.partition(" ")[2]
    if line.startswith(syntax.assertions):
        # Go checks an error after nearly every call, and that goes whenever the call does.
        plumbing = line.startswith("t.Fatal") and "err != nil" in previous
        return not plumbing and not previous.startswith("if false") and not _is_trivial(line, syntax)
    if "assert" in line or "expect" in line or ".should" in line or ".must_" in line:
        return any(mark in line for mark in _ANYWHERE)
    return False


def _is_trivial(line: str, syntax: Syntax) -> bool:
    """True for `assert True`, `expect(1).toBe(1)`, `assert x == x` and `assert x or True`."""
    line = line.partition(" " + syntax.comment)[0].rstrip(";")
    if any(mark in line for mark in _ALWAYS_TRUE):
        return True
    checked = line[7:] if line.startswith("assert ") else line.partition("(")[2].removesuffix(")").removeprefix("t, ")
    for comparison in _COMPARISONS:
        checked = checked.replace(comparison, ", ")
    left, _, right = checked.partition(", ")
    if left.lower() == "true":
        return right.lower() in ("", "true") or right[0] in "'\""
    half = checked[: len(checked) // 2 - 1]
    return checked == f"{half}, {half}"
