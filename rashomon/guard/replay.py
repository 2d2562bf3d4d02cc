"""The rules over a transcript: what they would have held, or what a ledger has missed."""

from __future__ import annotations

import os
import time
from collections import Counter

from rashomon import model
from rashomon.guard.holds import Hold
from rashomon.guard.ledger import Ledger
from rashomon.guard.noting import Clerk
from rashomon.guard.review import review
from rashomon.guard.steps import dependent_step
from rashomon.host.transcript.events import read_events
from rashomon.recorder.moment import Moment
from rashomon.recorder.replay import Replay

# Well inside a hook's own deadline.
_CATCH_UP_S = 3.0


class Rehearsal:
    """Counts the steps that each rule would have held. Every step did happen, so each is then noted as admitted."""

    def __init__(self, rules: list[str]) -> None:
        self.rules = rules
        self.steps = 0
        self.held: Counter[str] = Counter()
        self.held_by_any = 0
        self._clerk: Clerk | None = None

    def observe(self, moment: Moment) -> list[Hold]:
        """Takes each event after the recorder, one session after another."""
        if self._clerk is None or self._clerk.witness is not moment.witness:
            self._clerk = Clerk(Ledger(set(), b""), moment.witness, self.rules)
        event, clerk = moment.event, self._clerk
        clerk.arrive(event)
        step = dependent_step(event, moment.witness)
        holds = review(moment, self.rules, step, clerk.ledger)
        clerk.note(event)
        held = {hold.rule for hold in holds}
        if "questions" in self.rules and step and event.kind == model.STOP and not held and not event.again:
            held.add("questions")
        self.steps += bool(step or held)
        self.held.update(held)
        self.held_by_any += bool(held)
        return holds

    def figures(self) -> dict[str, object]:
        counts = {**{rule: self.held[rule] for rule in self.rules}, "any": self.held_by_any}
        rates = {rule: round(100 * held / max(self.steps, 1), 1) for rule, held in counts.items()}
        return {"steps": self.steps, "held": counts, "per_hundred": rates}


def catch_up(transcript: str, ledger: Ledger, rules: list[str]) -> tuple[Counter[str], bool]:
    """Enter a live session's past into its ledger. Gives the count of prompts and calls, and whether time sufficed."""
    seen: Counter[str] = Counter()
    if not os.path.isfile(transcript):
        return seen, True
    replay, deadline = Replay(), time.monotonic() + _CATCH_UP_S
    clerk = Clerk(ledger, replay.witness, rules)
    for event in read_events(transcript):
        if time.monotonic() > deadline:
            return seen, False
        if event.kind in (model.PROMPT, model.CALL, model.RESULT, model.TASK_END):
            replay.take(event)
            clerk.arrive(event)
            clerk.note(event)
            seen[event.kind] += 1
        elif event.kind == model.START:
            replay.take(event)
    return seen, True
