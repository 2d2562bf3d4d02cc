"""`rashomon status`: what is installed and what the store holds. It writes nothing and opens no journal."""

from __future__ import annotations

import argparse
import json
import os

from rashomon import __version__
from rashomon.cli.terminal import printable
from rashomon.errors import RashomonError
from rashomon.install import health
from rashomon.store import cap, config, sessions
from rashomon.store.home import Store, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the same as one object")


def run(args: argparse.Namespace) -> int:
    facts = gather(Store(locate()))
    print(json.dumps(facts, indent=2) if args.json else "\n".join(map(printable, _lines(facts))))
    return 0


def gather(store: Store) -> dict[str, Any]:
    install = health.Install(store)
    attached = bool(install.entries or install.plugin)
    # That nothing is installed is a state, and the first lines say it.
    findings = [f for f in install.findings() if f.level != health.OK]
    problems = [f"{f.text}. {f.fix}" for f in findings[0 if attached or install.unreadable else 1 :]]
    exists, switches = False, {}
    try:
        exists = store.exists()
        switches = config.read(store)
    except RashomonError as error:
        problems.append(str(error))
    return {
        "schema": 1,
        "version": __version__,
        "installed": attached,
        "install": install.id,
        "settings": install.settings_path,
        "entries": len(install.entries),
        "plugin": install.plugin,
        "python": install.python or None,
        "copy": install.copy_state(),
        "paused": bool(switches.get("paused")),
        "store": store.root,
        "store_exists": exists,
        "sessions": len(sessions.names(store)),
        "cap_bytes": cap.limit(os.environ),
        "problems": problems,
    }


def _lines(facts: dict[str, Any]) -> list[str]:
    if facts["entries"]:
        hooks = f"installed in {facts['settings']} (install {facts['install']})"
    else:
        hooks = "from the plugin" if facts["plugin"] else "not installed. `rashomon watch` installs them."
    recording = (
        "paused. `rashomon resume` starts it again." if facts["paused"] else "on" if facts["installed"] else "off"
    )
    limit = f"the oldest go past {facts['cap_bytes'] / (1 << 20):.4g} MiB" if facts["cap_bytes"] else "all are kept"
    return [
        f"rashomon {facts['version']}",
        f"hooks: {hooks}",
        f"recording: {recording}",
        f"store: {facts['store']}",
        f"sessions: {facts['sessions']} ({limit})" if facts["store_exists"] else "sessions: none yet",
        *(f"problem: {problem}" for problem in facts["problems"]),
    ]
