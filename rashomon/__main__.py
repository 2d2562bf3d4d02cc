"""Where every process starts. What runs on each tool call is dispatched before argparse is imported."""

from __future__ import annotations

import sys

# The other three are the names that the Go rashomon wrote into settings files.
HOOK_COMMANDS = ("hook", "post", "probe", "recap")


def main() -> None:
    words = sys.argv[1:]
    if words and words[0] in HOOK_COMMANDS and "--help" not in words and "-h" not in words:
        from rashomon import hook

        hook.main()
    elif words == ["statusline"]:
        from rashomon.cli import statusline

        statusline.main()
    else:
        from rashomon.cli.main import main as run

        sys.exit(run(words))


if __name__ == "__main__":
    main()
