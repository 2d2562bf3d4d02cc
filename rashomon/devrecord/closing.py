"""Writing a session's summary: when it ends, or later if it never said so."""

from __future__ import annotations

import os
import time

from rashomon.devrecord.diary import OWED, diaries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.devrecord.diary import Diary
    from rashomon.devrecord.folder import Folder
    from rashomon.store.home import Store

# A session's start waits for this. What is left over is done at the next.
_BUDGET_S = 1.5
# After so long a silence, the client's process id may be another program's.
_LONGEST_SILENCE_S = 24 * 3600


def close(diary: Diary) -> None:
    """The mark comes last, so a summary that is cut short stays owed."""
    if diary.folder.read(diary.log_name, 1):
        from rashomon.devrecord.summary import write

        write(diary)
        diary.mark_summed()
    elif diary.state.ended:
        diary.discard()
    else:
        diary.mark_summed()


def recover(folder: Folder, store: Store, but: str = "", everything: bool = False) -> None:
    """Sum up the sessions that are gone. If one was only quiet, its own end replaces the summary.

    `everything` takes the running ones too, however long that takes.
    """
    deadline = time.monotonic() + _BUDGET_S
    for diary in diaries(folder, store, (OWED,)):
        if everything or (diary.state.session != but and not _is_running(diary)):
            try:
                close(diary)
            except Exception:
                continue  # It stays owed, and does not hold up the others.
        if not everything and time.monotonic() > deadline:
            return


def count_owed(folder: Folder, store: Store) -> int:
    """How many sessions have logged something that no summary has yet."""
    return sum(bool(folder.read(diary.log_name, 1)) for diary in diaries(folder, store, (OWED,)))


def _is_running(diary: Diary) -> bool:
    state = diary.state
    if state.ended or not state.process or time.time() - state.at / 1000 > _LONGEST_SILENCE_S:
        return False
    try:
        os.kill(state.process, 0)  # Signal 0 only asks whether the process exists.
    except OSError:
        return False
    # So does one that was killed, until its parent takes notice. Only Linux shows that.
    try:
        with open(f"/proc/{state.process}/stat", "rb") as status:
            return not status.read().rpartition(b")")[2].startswith(b" Z")
    except OSError:
        return True
