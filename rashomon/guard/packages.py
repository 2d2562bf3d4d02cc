"""Packages that a text names with a version."""

from __future__ import annotations

from rashomon.guard.words import is_version

_IN_NAME = "_./-@"
_BETWEEN = " \t\"'`:=<>~^*"
_OPERATORS = ("==", ">=", "<=", "~=", "@^", "@~", "@")
# Words that stand before a version without being its package.
_NOT_PACKAGES = frozenset(
    """
    a after an and are as at be before between build bump bumped by for from got has have in is it now of on or print
    prints rel release released return returns revision says section since tag tagged than that the then this through
    to until use uses using ver was were with
    """.split()
)
_LOOK_BACK = 120


def packages_in(text: str, words: list[str]) -> list[tuple[str, str, str]]:
    """Each as it was written, with its name and its version. `words` are the text's own, to skip most texts quickly."""
    if not any(is_version(word.rpartition("@")[2], 1 if "@" in word else 2) for word in words):
        return []
    found = [_package(text, start, end) for start, end in _number_spans(text)]
    return list(dict.fromkeys(package for package in found if package))


def _number_spans(text: str) -> list[tuple[int, int]]:
    """Where a word begins with a digit, or with `v` and a digit."""
    spans, at = [], 0
    for run in "".join(c if _is_in(c, "_.-") else " " for c in text).split(" "):
        if run.removeprefix("v")[:1].isdigit():
            spans.append((at, at + len(run.rstrip(".-"))))
        at += len(run) + 1
    return spans


def _package(text: str, start: int, end: int) -> tuple[str, str, str] | None:
    version, before = text[start:end], text[max(0, start - _LOOK_BACK) : start]
    operator = next((mark for mark in _OPERATORS if before.endswith(mark)), "")
    # Four numbers are an IP address. Apart from an operator, two are a decimal.
    if not is_version(version, 1 if "@" in operator else 2 if operator else 3) or _is_address(version):
        return None
    lead = before.removesuffix(operator) if operator else before.rstrip(_BETWEEN).removesuffix(" version")
    size = next((n for n, c in enumerate(reversed(lead)) if not _is_in(c, _IN_NAME)), len(lead))
    name = lead[len(lead) - size :]
    if len(name) < 2 or not name.lstrip("@")[:1].isalpha() or not name[-1].isalnum():
        return None
    if name.lower() in _NOT_PACKAGES or "version" in name.lower() or "@" in name[1:]:
        return None
    gap = before[len(lead) :]
    written = f"{name} {version}" if not operator and gap.strip() else name + gap + version
    return written, name.lstrip("@"), version.removeprefix("v")


def _is_in(character: str, marks: str) -> bool:
    return (character.isascii() and character.isalnum()) or character in marks


def _is_address(version: str) -> bool:
    return version.count(".") == 3 and version.replace(".", "").isdigit()
