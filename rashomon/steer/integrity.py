"""Telling the person of trouble with what rashomon itself goes by: the spec, the task file or the store."""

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


def spec_trouble(moment: Moment) -> list[Candidate]:
    spec = load.for_moment(moment)
    if spec.status == load.UNREADABLE:
        text = "this project's spec does not read, so none of it applies. To see why: rashomon spec check"
    elif spec.was_trusted and spec.status == load.ABSENT:
        text = "the trusted spec is gone from this work tree, so its gates are off. If for good: rashomon spec untrust"
    elif spec.was_trusted:
        text = "this project's spec has changed since it was trusted, so its gates are off. Run: rashomon spec trust"
    else:
        return []
    key = spec.status + spec.digest
    return [Candidate("integrity", key, text, kind="spec-" + spec.status, level=FLAG, lasting=key)]


def task_trouble(moment: Moment) -> list[Candidate]:
    spec = load.for_moment(moment)
    if not spec.task_path or spec.task:
        return []
    text = "this project's task file does not read, so its evidence is not asked for. To see why: rashomon spec check"
    return [Candidate("integrity", "task", text, kind="task-unreadable", level=FLAG, lasting="task")]
