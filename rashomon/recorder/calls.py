"""What is kept of a tool call, before it runs and after."""

from __future__ import annotations

import os

from rashomon import jsonio, model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.model import Call, Event, Record
    from rashomon.recorder.witness import Witness

# With no event to tell when a call began, allow for the hook's own start.
_LATE_MS = 200


def begin(witness: Witness, event: Event, late: bool = False) -> Record | None:
    """`late`: the call has already ended, and its own event never came."""
    call = event.call
    assert call is not None
    if call.id and witness.log.has(model.CALL + call.id):
        return None
    cwd = event.cwd or witness.state.context["folder"]
    given = input_digest(witness, call)
    call.id = call.id or given
    facts: dict[str, Any] = {"id": call.id, "turn": event.turn, "tool": call.tool, "input": given, "cwd": cwd}
    facts.update(mode=event.mode, agent=event.agent, agent_type=event.agent_type, late=late, inferred=call.id == given)
    if call.role == model.SHELL:
        from rashomon.recorder import shell

        facts.update(shell.declared(witness, event, call, cwd, late))
    elif call.role == model.EDIT and call.path:
        facts["path"] = os.path.normpath(os.path.join(cwd, call.path))
        facts["edits"] = edit_places(witness, [facts["path"]])
    elif call.role == model.OTHER:
        facts.update(may_write=True, trees=[witness.tree_of(event)])
    if call.address or "." in call.command:
        from rashomon.recorder.hosts import hosts_named

        facts["hosts"] = hosts_named(call, witness.reading)
    began = event.at - (call.duration_ms or 0) - _LATE_MS if late else event.at
    witness.declared = witness.add(model.CALL, began, **facts)
    return witness.declared


def end(witness: Witness, event: Event) -> Record | None:
    call = event.call
    assert call is not None
    if call.id and witness.log.has(model.RESULT + call.id):
        return None
    id = call.id or input_digest(witness, call)
    declared = (
        witness.state.open.get(id) or begin(witness, event, late=True) or {"id": id, "at": event.at, "late": True}
    )
    witness.declared = declared
    facts: dict[str, Any] = {"id": id, "ended": call.ended, "exit": call.exit_code, "ms": call.duration_ms}
    facts["inferred"] = declared.get("inferred")
    if call.role == model.SHELL:
        from rashomon.recorder import shell

        facts.update(shell.ended(witness, event, call, declared), task=call.task[:64])
    elif call.role == model.EDIT and call.ended == model.OK and "path" in declared:
        facts.update(_edited(witness, call, declared))
    return witness.add(model.RESULT, event.at, **facts)


def input_digest(witness: Witness, call: Call) -> str:
    return witness.keyed(call.command or jsonio.dumps(call.input))


def edit_places(witness: Witness, paths: list[str]) -> list[list[str]]:
    """The [tree, path] of each of these files that can matter to a check."""
    from rashomon.worktree.relevance import is_relevant

    places = []
    for path in paths:
        place = witness.world.place(path)
        if not place or not place[1] or not is_relevant(place[1], witness.world.taught):
            continue
        # Ignore rules are slow to read, and where the disk is read it leaves ignored files out anyway.
        if witness.state.trees.get(place[0], {}).get("fingerprint") or not witness.world.is_ignored(place):
            places.append(list(place))
    return places


def _edited(witness: Witness, call: Call, declared: Record) -> dict[str, Any]:
    from rashomon.weakening.paths import may_weaken

    facts: dict[str, Any] = {"sha256": witness.world.file_digest(declared["path"])}
    if "edits" in declared and (call.before != call.after or not call.after):
        facts["edits"] = declared["edits"]
        path = declared["edits"][0][1]
        if may_weaken(path):
            from rashomon.weakening.compare import compare

            facts["tests"] = witness.world.derive(compare, path, call.before, call.after, witness.keyed)
    return facts
