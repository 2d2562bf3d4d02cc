"""Which spec applies in a folder. Most projects have none, so this is all that their hooks import."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment

FOLDER = ".claude/rashomon"
SPEC = FOLDER + "/spec.json"
TASK = FOLDER + "/task/current.json"
_MOST_LEVELS = 64


def nearest(folder: str, *tops: str) -> str:
    """The nearest folder that holds a spec, from `folder` up to the first of `tops`; "" if there is none."""
    for _ in range(_MOST_LEVELS):
        if os.path.lexists(f"{folder}/{SPEC}"):
            return folder
        if folder in tops or not folder.strip("/"):
            break
        folder = folder.rpartition("/")[0]
    return ""


def in_session(moment: Moment) -> str:
    """Like `nearest`. A session that has wandered out of its folder keeps that folder's spec."""
    if "spec folder" not in moment.scratch:
        moment.scratch["spec folder"] = _search(moment)
    return str(moment.scratch["spec folder"])


def _search(moment: Moment) -> str:
    home, tree = moment.witness.state.context["folder"], moment.witness.state.context["tree"]
    cwd = moment.event.cwd or home
    if (cwd + "/").startswith(home + "/"):
        return nearest(cwd, home)
    place = moment.witness.world.place(cwd, is_folder=True)
    found = nearest("/".join(filter(None, place)), place[0], tree) if place else ""
    return found or nearest(home, home)
