"""Events that begin or end something: a session, a prompt, a subagent."""

from __future__ import annotations

from rashomon import jsonio, model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Event, Record
    from rashomon.recorder.witness import Witness


def cross(witness: Witness, event: Event) -> Record | None:
    if _is_repeat(witness, event):
        return None
    if event.kind == model.PROMPT:
        from rashomon.recorder.changes import look_around

        settle(witness, event, "")
        look_around(witness, event)
        return witness.add(event.kind, event.at, turn=event.turn or f"turn-{witness.state.count}")
    if event.kind == model.AGENT_STOP and event.agent:
        settle(witness, event, event.agent)
    elif event.kind == model.END or event.source in ("startup", "resume"):
        settle(witness, event, None)
    return witness.add(event.kind, event.at, source=event.source, agent=event.agent, agent_type=event.agent_type)


def settle(witness: Witness, event: Event, agent: str | None) -> None:
    """Close an agent's calls that had no end event. With None the host has exited, so its tasks are over too."""
    for id, call in list(witness.state.open.items()):
        if call.get("ended") and (agent is not None or call["ended"] == model.UNKNOWN):
            continue
        if agent is not None and call.get("agent", "") != agent:
            continue
        ended, until = (model.UNKNOWN, 0) if call.get("ended") else witness.world.ending(call)
        if ended == model.REFUSED:
            witness.add(model.RESULT, event.at, id=id, inferred=True, ended=ended)
            continue
        ended, outcome = (ended, "interrupted") if ended == model.INTERRUPTED else (model.UNKNOWN, "hidden")
        # An edit may have been applied: the next look at the disk decides.
        facts = {"runs": [{**run, "outcome": outcome} for run in call.get("runs", ())], "edits": call.get("edits")}
        witness.add(model.RESULT, event.at, id=id, inferred=True, ended=ended, until=until or None, **facts)


def _is_repeat(witness: Witness, event: Event) -> bool:
    if event.payload is None:
        return False
    # An id tells a repeat from a later event that looks the same. With none, the session must not have moved on.
    has_id = event.agent or (event.kind == model.PROMPT and event.turn)
    place = "" if has_id else f"{witness.state.calls} {witness.state.work.since}"
    mark = witness.keyed(jsonio.dumps(event.payload) + place)
    if witness.log.has(mark):
        return True
    witness.log.mark(mark)
    return False
