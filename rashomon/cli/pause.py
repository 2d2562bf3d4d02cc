"""`rashomon pause` and `rashomon resume`."""

from __future__ import annotations

import argparse

from rashomon.cli import terminal
from rashomon.clock import now_ms
from rashomon.store import config, gaps
from rashomon.store.home import Store, locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """They take none."""


def run(args: argparse.Namespace) -> int:
    pausing = args.command == "pause"
    if pausing:
        terminal.refuse_in_agent_session("pause stops the recording", "pause")
    store = Store(locate())
    if bool(store.exists() and config.read(store).get("paused")) == pausing:
        print("Recording is already paused." if pausing else "Recording is not paused.")
        return 0
    resumed = {} if pausing else {"resumed_at": now_ms()}
    config.update(store, lambda switches: switches.update(resumed, paused=pausing))
    gaps.add(store, {"reason": "paused" if pausing else "resumed"})
    print(
        "Recording is paused, in every session. `rashomon resume` starts it again." if pausing else "Recording again."
    )
    return 0
