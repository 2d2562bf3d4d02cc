"""Where Claude Code keeps its settings, and what it calls the things in them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# Not empty in the agent's shell, in hooks, and on a `!` line.
AGENT_VARIABLE = "CLAUDECODE"
OLDEST_CLIENT = "2.1.280"

# Settings hold {HOOKS: {event: [{HOOKS: [{COMMAND: ...}]}]}}: events, their groups, and each group's entries.
HOOKS = "hooks"
COMMAND = "command"
FIRST_EVENT = "SessionStart"
# The events that we listen to, and the seconds that each may take. A session's end may copy its transcript.
TIMEOUTS = {
    FIRST_EVENT: 10,
    "UserPromptSubmit": 10,
    "PreToolUse": 10,
    "PostToolUse": 10,
    "PostToolUseFailure": 10,
    "SubagentStart": 10,
    "SubagentStop": 10,
    "Stop": 10,
    "StopFailure": 10,
    "SessionEnd": 30,
}
# The first event fires again in mid-session after a compaction, and then its payload holds this.
COMPACTION_MARK = '"compact"'
# Either of these, when true, keeps the hooks of a person's own settings from running.
HOOK_SWITCHES = ("disableAllHooks", "allowManagedHooksOnly")

_MANAGED = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)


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


def settings_layers(environ: Mapping[str, str], project: str) -> list[str]:
    """Every settings file that bears on a session in `project`, strongest first."""
    own = [os.path.join(project, ".claude", name) for name in ("settings.local.json", "settings.json")]
    return [*_MANAGED, *own, settings_path(environ)]


def hook_group(event: str, command: str) -> dict[str, Any]:
    """With no matcher, a group takes every tool."""
    return {HOOKS: [{"type": "command", COMMAND: command, "timeout": TIMEOUTS[event]}]}


def message_reply(text: str) -> dict[str, str]:
    """A reply that the person sees and the agent does not."""
    return {"systemMessage": text}


def plugin_is_enabled(settings: Mapping[str, Any]) -> bool:
    plugins = settings.get("enabledPlugins")
    return isinstance(plugins, dict) and any(name.startswith("rashomon@") and on for name, on in plugins.items())


def version_numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def is_too_old(version: str) -> bool:
    return version_numbers(version) < version_numbers(OLDEST_CLIENT)
