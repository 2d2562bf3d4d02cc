"""Run a rashomon command from the plugin's own sources: `python3 run.py COMMAND`."""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("rashomon: this Python is too old. It needs 3.9 or later.")
# Claude Code keeps this folder for the plugin, and deletes it with the plugin.
if os.environ.get("CLAUDE_PLUGIN_DATA"):
    sys.pycache_prefix = os.path.join(os.environ["CLAUDE_PLUGIN_DATA"], "bytecode")
sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from rashomon.__main__ import main

main()
