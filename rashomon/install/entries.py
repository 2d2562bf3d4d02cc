"""The shell command of a hook entry: writing ours, and knowing one when we see it."""

from __future__ import annotations

import re
import shlex

from rashomon import jsonio
from rashomon.host import settings as host
from rashomon.store.home import place_name

_REPAIR = (
    "rashomon: the hooks could not start, so this session is not recorded. "
    "In a terminal, run `rashomon watch` to repair them, or `rashomon detach` to remove them."
)
_OURS = re.compile(r"/rashomon\.pyz'? hook --install ([0-9a-f]+) \|\| ")
_GO_TOOLS = re.compile(
    r"(?<![\w.-])rashomon['\"]? (?:hook|post|probe start|probe end|recap|recap pending) --install ([\w-]+)$"
)


def install_id(store_root: str) -> str:
    """It follows from the store's place, so `detach` still knows the entries after the store is deleted."""
    return place_name(store_root)[:8]


def commands(python: str, copy: str, install: str) -> dict[str, str]:
    """The command for each event.

    Python exits 2 when its script is missing, and Claude Code reads 2 as "block". The guards are shell built-ins,
    so they cost no process.
    """
    run = shlex.join([python, "-I", "-S", copy, "hook", "--install", install])
    notice = shlex.quote(jsonio.dumps(host.message_reply(_REPAIR)))
    tell = f"{{ read -r event; case $event in *{shlex.quote(host.COMPACTION_MARK)}*) ;; *) echo {notice};; esac; }}"
    return {event: f"{run} || {tell if event == host.FIRST_EVENT else 'true'}" for event in host.TIMEOUTS}


def our_install(command: str) -> str | None:
    """The id in an entry that this program wrote."""
    found = _OURS.search(command)
    return found.group(1) if found else None


def any_install(command: str) -> str | None:
    """The id in an entry that this program or the Go rashomon wrote."""
    found = _OURS.search(command) or _GO_TOOLS.search(command)
    return found.group(1) if found else None


def pinned_python(command: str) -> str:
    try:
        words = shlex.split(command)
        return words[words.index("-I") - 1]
    except ValueError:
        return ""
