"""What steering keeps in a session's state. It is loaded on every hook, so each part is bounded."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.recorder.moment import Moment


def remember(moment: Moment, values: dict[str, Any]) -> None:
    """None forgets a key. Nothing is recorded for what the state holds already."""
    memory = moment.witness.state.memory
    changed = {key: value for key, value in values.items() if memory.get(key) != value}
    if changed:
        moment.witness.add("steer", moment.event.at, remember=changed)


def short(moment: Moment, *parts: str) -> str:
    return moment.witness.keyed("\0".join(parts))[:10]
