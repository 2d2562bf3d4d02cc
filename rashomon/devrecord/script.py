"""audit/agent-report.sh, with which the agent reports on itself."""

from __future__ import annotations

import os
import sys

from rashomon.devrecord.folder import PRIVATE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.devrecord.folder import Folder
    from rashomon.store.home import Store

DIRECTIONS = PRIVATE + "/program"
SIGNATURE = b"# Written by `rashomon dev-record setup`."
# It is committed, so it holds no path of this machine.
TEXT = b"""\
#!/bin/sh
%s
# usage: bash audit/agent-report.sh [SESSION_ID] EVENT DETAIL

case $# in
2) set -- dev-record report -- "$1" "$2" ;;
3) set -- dev-record report "--session=$1" -- "$2" "$3" ;;
*)
    echo 'usage: bash audit/agent-report.sh [SESSION_ID] EVENT "DETAIL"' >&2
    exit 1
    ;;
esac
case $0 in */*) here=${0%%/*} ;; *) here=. ;; esac
CDPATH='' cd -- "$here/.." || exit 1

# The hooks leave word of how they were started, in a file that git ignores.
if [ -f %s ]; then
    { IFS= read -r python; IFS= read -r program; IFS= read -r store; } <%s
    if [ -x "$python" ] && [ -f "$program" ]; then
        RASHOMON_HOME=$store exec "$python" -I -S "$program" "$@"
    fi
fi
store=${RASHOMON_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}/rashomon}
for program in "$store/rashomon.pyz" "$store/rashomon-store/rashomon.pyz"; do
    if [ -f "$program" ] && command -v python3 >/dev/null; then
        exec python3 -I -S "$program" "$@"
    fi
done
if command -v rashomon >/dev/null; then
    exec rashomon "$@"
fi
echo 'agent-report.sh: rashomon is not installed here, so nothing was logged. Go on with your work.' >&2
""" % (SIGNATURE, DIRECTIONS.encode(), DIRECTIONS.encode())


def leave_directions(folder: Folder, store: Store) -> None:
    """Tell the script how to start this very program, which need not be on the PATH."""
    if sys.argv[1:2] != ["hook"]:
        return
    directions = os.fsencode(f"{sys.executable}\n{os.path.abspath(sys.argv[0])}\n{store.root}\n")
    if folder.read(DIRECTIONS, len(directions) + 1) != directions:
        folder.write(DIRECTIONS, directions, 0o600)
