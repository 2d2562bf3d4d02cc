"""Where Claude Code keeps its settings, and what it calls the things in them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# Not empty in the agent's shell, in hooks, and on a `!` line.
AGENT_VARIABLE = "CLAUDECODE"


def config_folder(environ: Mapping[str, str]) -> str:
    chosen = environ.get("CLAUDE_CONFIG_DIR", "")
    home = environ.get("HOME") or os.path.expanduser("~")
    if not chosen.strip():
        return os.path.join(home, ".claude")
    if chosen == "~" or chosen.startswith("~/"):
        chosen = home + chosen[1:]
    return os.path.abspath(chosen)


def settings_path(environ: Mapping[str, str]) -> str:
    return os.path.join(config_folder(environ), "settings.json")
