"""Looking after the store, at the moments when nobody waits for a tool call."""

from __future__ import annotations

import os

from rashomon import model
from rashomon.store import cap, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.recorder.moment import Moment

# Measuring the store takes time for each session in it, so a Stop does so only when the cap may be near.
_SMALL_CAP = 16 << 20
_LONG_JOURNAL = 16 << 20


def run(moment: Moment) -> None:
    event, store, limit = moment.event, moment.store, cap.limit(moment.environ)
    near = limit < _SMALL_CAP or os.path.getsize(sessions.path_of(store, event.session)) > _LONG_JOURNAL
    if limit and (near or event.kind != model.STOP):
        cap.enforce(store, limit, event.session)
