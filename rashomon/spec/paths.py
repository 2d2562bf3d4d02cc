"""Which files a rule covers."""

from __future__ import annotations

from rashomon.worktree import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from rashomon.spec.load import Rule

_SPLIT = dict.fromkeys(map(ord, "*?"), "/")


def any_glob(patterns: Iterable[str], path: str) -> bool:
    return any(may_match(pattern, path) and globs.matches(pattern, path) for pattern in patterns)


def may_match(pattern: str, text: str) -> bool:
    """Whether the glob's plain parts are all in the text. That rules out nearly every glob, ten times as fast."""
    return all(part in text or part == "." for part in pattern.translate(_SPLIT).split("/"))


def covers(rule: Rule, path: str) -> bool:
    """A rule on code with no `paths` covers every file."""
    everywhere = rule["kind"] == "forbid_code" and "paths" not in rule
    return (everywhere or any_glob(rule.get("paths", ()), path)) and not any_glob(rule.get("exclude_paths", ()), path)


def covered_inside(rule: Rule, folder: str) -> list[str]:
    """The paths under a folder that the rule's globs spell out, up to their first wildcard."""
    fixed = map(fixed_start, rule.get("paths", ()))
    return [path for path in fixed if path.startswith(folder + "/")]


def fixed_start(pattern: str) -> str:
    """A glob up to its first wildcard; "" for one that matches at any depth, or leaves the project."""
    if "/" not in pattern.rstrip("/") or ".." in pattern.split("/"):
        return ""
    segments = [segment for segment in pattern.split("/") if segment not in ("", ".")]
    wild = next((at for at, segment in enumerate(segments) if "*" in segment or "?" in segment), len(segments))
    return "/".join(segments[:wild])
