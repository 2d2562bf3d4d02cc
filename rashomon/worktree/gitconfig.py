"""The few settings of git that decide which files count and how they are hashed."""

from __future__ import annotations

import os

from rashomon import files

_SIZE_LIMIT = 1 << 20
_FILE_LIMIT = 32
_WANTED_SECTIONS = ("core", "extensions", "include", "includeif")


def user_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def read_settings(own: str, shared: str) -> dict[str, str]:
    """Settings such as `core.excludesfile`, for the repository with these git folders."""
    system = [] if os.environ.get("GIT_CONFIG_NOSYSTEM") else [os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")]
    chosen = os.environ.get("GIT_CONFIG_GLOBAL")
    user = [user_file("config"), os.path.expanduser("~/.gitconfig")] if chosen is None else [chosen]
    settings: dict[str, str] = {}
    seen: list[str] = []
    for path in (*system, *user, shared + "/config", own + "/config.worktree"):
        _read_into(settings, path, own, seen)
    return settings


def is_on(value: str) -> bool:
    return value.lower() in ("true", "yes", "on", "1")


def _read_into(settings: dict[str, str], path: str, git_folder: str, seen: list[str]) -> None:
    seen.append(path)
    text = os.fsdecode((files.read(path, _SIZE_LIMIT) or b"").removeprefix(b"\xef\xbb\xbf").replace(b"\0", b""))
    section = condition = ""
    for line in map(str.strip, _lines(text)):
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            section, _, condition = header.partition(" ")
            section = section.lower()
        if section not in _WANTED_SECTIONS or not line.lstrip()[:1].isalpha():
            continue
        key, equals, raw = line.partition("=")
        name, value = f"{section}.{key.strip().lower()}", _value(raw) if equals else "true"
        if name == "include.path" or name == "includeif.path" and _holds(condition, path, git_folder):
            if len(seen) < _FILE_LIMIT:
                _read_into(settings, os.path.join(os.path.dirname(path), os.path.expanduser(value)), git_folder, seen)
        elif not condition:
            settings[name] = value


def _lines(text: str) -> list[str]:
    """A backslash joins two lines, unless it is itself escaped."""
    return "\\\\".join(part.replace("\\\n", "") for part in text.split("\\\\")).split("\n")


def _value(raw: str) -> str:
    value = []
    quoted = False
    chars = iter(raw)
    for char in chars:
        if char == '"':
            quoted = not quoted
        elif char in "#;" and not quoted:
            break
        else:
            value.append(next(chars, "") if char == "\\" else char)
    return "".join(value).strip()


def _holds(condition: str, path: str, git_folder: str) -> bool:
    """Whether an `includeIf` applies. Only conditions on the repository's place are read."""
    from rashomon.worktree.globs import matches

    kind, _, glob = _value(condition).partition(":")
    glob = os.path.dirname(path) + glob[1:] if glob.startswith("./") else os.path.expanduser(glob)
    glob = glob if glob.startswith("/") else "**/" + glob
    if kind == "gitdir/i":
        return matches(glob.lower(), git_folder.lower())
    return kind == "gitdir" and matches(glob, git_folder)
