"""Noticing that the record has a hole, which the hook that failed could not write down."""

from __future__ import annotations

from rashomon import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Event
    from rashomon.recorder.witness import Witness

# Well within the calls that a log remembers.
_MOST_COMPARED = 500


def note_pause(witness: Witness, event: Event, resumed_at: int) -> None:
    state = witness.state
    if state.count and state.at < resumed_at <= event.at:
        idle = event.kind in (model.PROMPT, model.START) and not state.work.trees
        witness.add("gap", event.at, reason="paused", between_turns=idle)


def note_lost_checks(witness: Witness, event: Event) -> None:
    """A hook that is killed leaves no mark. But the transcript shows the call, and it may have been a failing check."""
    from rashomon.host.recent import Recent

    state = witness.state
    if not state.runs or not state.work.at:
        return
    recent = Recent(state.context["transcript"], since_ms=state.work.at)
    for _, call in zip(range(_MOST_COMPARED), recent.shell_calls()):
        ran = not witness.log.has(model.CALL + call.id) and recent.ending(call.id)[0] in (model.OK, model.FAILED)
        if ran and witness.read(call.command, event.cwd or "/").checks:
            witness.add("gap", event.at, reason="unrecorded")
            return
