"""Looking after the store, at the moments when nobody waits for a tool call."""

from __future__ import annotations

import os

from rashomon import model
from rashomon.store import cap, config, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment

# Measuring the store takes time for each session in it, so a Stop does so only when the cap may be near.
_SMALL_CAP = 16 << 20
_LONG_JOURNAL = 16 << 20


def run(moment: Moment) -> None:
    event, store, limit = moment.event, moment.store, cap.limit(moment.environ)
    if event.kind == model.END and config.for_project(moment.config, "bodies", moment.project):
        _keep_transcript(moment, limit)
    near = limit < _SMALL_CAP or os.path.getsize(sessions.path_of(store, event.session)) > _LONG_JOURNAL
    if limit and (near or event.kind != model.STOP):
        cap.enforce(store, limit, event.session)


def _keep_transcript(moment: Moment, limit: int) -> None:
    """A copy may take half of the cap, so that one session cannot push out all the others."""
    from rashomon.host.transcript.find import agent_files
    from rashomon.store import bodies

    transcript = moment.witness.state.context["transcript"]
    if transcript.endswith(".jsonl"):
        bodies.keep(moment.store, moment.event.session, transcript, agent_files(transcript), (limit + 1) // 2)
