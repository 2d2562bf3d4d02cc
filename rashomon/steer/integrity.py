"""Telling the person when a call writes what rashomon itself goes by: the spec, the task file or the store."""

from __future__ import annotations

from rashomon import model
from rashomon.spec import find, load
from rashomon.steer.memory import remember
from rashomon.steer.notes import FLAG, Candidate
from rashomon.steer.wording import quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment

_TASK_FOLDER = find.TASK.rpartition("/")[0]


def candidates(moment: Moment, path: str) -> list[Candidate]:
    record = moment.record or {}
    place = moment.witness.world.place(path)
    if model.within(path, moment.store.root):
        remember(moment, {load.STORE_TOUCHED: True})
        text = "this call wrote into rashomon's store, so no spec is trusted for the rest of this session."
    elif not place or f"/{find.FOLDER}/" not in f"/{place[1]}/":
        return []
    elif f"/{_TASK_FOLDER}/" in path + "/":
        remember(moment, {"task_touched": True})
        text = f"this call wrote {quote(place[1])}, which the built-in rule task-file protects."
    else:
        text = f"this call wrote {quote(place[1])}. A spec that has changed is untrusted until it is trusted again."
    if record["ended"] != model.OK:
        return []
    return [Candidate("integrity", path, text, kind="store-touched", level=FLAG, cites=[record["id"]])]
