"""Deciding who gets each note: never twice, within the budget, and only where it can arrive."""

from __future__ import annotations

from rashomon import model
from rashomon.digests import digest
from rashomon.steer import delivery, holdout
from rashomon.steer.memory import short
from rashomon.steer.notes import FLAG, NOTE, PREFIX, PRIORITIES, REASONS, Candidate
from rashomon.store import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.recorder.moment import Moment

NOTES_A_PROMPT, FLAGS_A_PROMPT = 3, 5
_MOST_SAID = 160
_MOST_AT_ONCE = 12
_SAID = "said:"
# The note is shown to the person in the agent's place.
_SHOWN_INSTEAD = ("steer_off", "config_unreadable")
_DELIVERIES = {
    "holdout": "holdout",
    "arm_off": "shadow",
    "budget_prompt": "suppressed_budget",
    "budget_batch": "suppressed_budget",
}
_HELD_OUT = "rashomon: this session is held out for measurement, so notes to the agent are recorded and not sent."


def decide(moment: Moment, candidates: list[Candidate]) -> None:
    ranked = sorted(candidates, key=lambda candidate: -PRIORITIES[candidate.pattern])
    notes = 0
    for candidate in [candidate for candidate in ranked if not is_repeat(moment, candidate)][:_MOST_AT_ONCE]:
        if not is_repeat(moment, candidate):
            notes += _Decision(moment, candidate, notes).carry_out()


def is_repeat(moment: Moment, candidate: Candidate) -> bool:
    memory = moment.witness.state.memory
    in_turn = memory.get(_name(moment, candidate, candidate.key)) == short(moment, moment.witness.state.turn)
    return in_turn or (bool(candidate.lasting) and _name(moment, candidate, candidate.lasting) in memory)


def _name(moment: Moment, candidate: Candidate, key: str) -> str:
    return _SAID + short(moment, candidate.pattern, candidate.kind, key, candidate.withheld)


class _Decision:
    def __init__(self, moment: Moment, candidate: Candidate, earlier_notes: int) -> None:
        self.moment, self.candidate, self.earlier_notes = moment, candidate, earlier_notes
        self.memory = moment.witness.state.memory
        self.text = PREFIX + candidate.text
        self.turn = short(moment, moment.witness.state.turn)
        turn, notes, flags = self.memory.get("spent", ("", 0, 0))
        self.notes, self.flags = (int(notes), int(flags)) if turn == self.turn else (0, 0)
        self.remember: dict[str, Any] = {}
        self.arm = holdout.arm(moment)

    def carry_out(self) -> bool:
        """Returns whether it took one of this hook's places for a note."""
        candidate, kind = self.candidate, self.moment.event.kind
        reason = candidate.withheld or ("arm_off" if self.arm == holdout.OFF else "")
        charged = False
        if candidate.level == NOTE and not candidate.withheld:
            unaffordable = self._unaffordable()
            charged = not unaffordable
            reason = unaffordable or reason or self._unsendable()
            self.notes += charged and kind != model.START
        sent = candidate.level == NOTE and not reason
        shown = self._send() if sent else self._show(reason)
        if not (sent or shown or reason):
            reason = "budget_prompt"
        if shown or reason != "budget_batch":
            self._mark_said()
        self._record(sent, shown, reason)
        return charged

    def _unaffordable(self) -> str:
        kind = self.moment.event.kind
        if kind in (model.STOP, model.AGENT_STOP, model.END):
            return "turn_ended"
        # A prompt can carry word of the last turn beside its own note.
        if self.earlier_notes >= (2 if kind in (model.PROMPT, model.START) else 1):
            return "budget_batch"
        return "budget_prompt" if self.notes >= NOTES_A_PROMPT and kind != model.START else ""

    def _unsendable(self) -> str:
        moment = self.moment
        if moment.environ.get("CI"):
            return "ci"
        if moment.config_broken or not config.is_on(moment.config, "steer", moment.project):
            return "config_unreadable" if moment.config_broken else "steer_off"
        if self.arm == holdout.HOLDOUT:
            self._say_once("told holdout", _HELD_OUT)
            return "holdout"
        obstacle = delivery.obstacle(moment)
        if obstacle:
            self._say_once("told unsent", delivery.unsent_line(moment.event, obstacle))
        return obstacle

    def _say_once(self, name: str, line: str) -> None:
        if name not in self.memory:
            self.remember[name] = True
            self.moment.reply.shown.append(line)

    def _send(self) -> bool:
        self.moment.reply.notes.append(self.text)
        self.moment.reply.shown.append(f'rashomon told the agent: "{self.text}"')
        self.remember.update(delivery.expect(self.moment, self.text))
        return True

    def _show(self, reason: str) -> bool:
        """The person hears of a broken rule even when the agent does not."""
        candidate, shown = self.candidate, self.moment.reply.shown
        if reason in _SHOWN_INSTEAD:
            shown.append(f'rashomon: not sent to the agent, as {REASONS[reason]}: "{self.text}"')
            return True
        is_flag = candidate.level == FLAG or "rule" in candidate.facts
        if not is_flag or candidate.withheld or self.arm == holdout.OFF or self.flags >= FLAGS_A_PROMPT:
            return False
        self.flags += 1
        shown.append(self.text)
        return True

    def _mark_said(self) -> None:
        candidate = self.candidate
        names = [_name(self.moment, candidate, key) for key in (candidate.key, candidate.lasting or candidate.key)]
        said = [name for name in self.memory if name.startswith(_SAID) and name not in names]
        self.remember.update(dict.fromkeys(said[:-_MOST_SAID]))
        self.remember.update(dict.fromkeys(names, self.turn), **candidate.remember)

    def _record(self, sent: bool, shown: bool, reason: str) -> None:
        moment, candidate = self.moment, self.candidate
        witness, event = moment.witness, moment.event
        self.remember["spent"] = [self.turn, self.notes, self.flags]
        words = {"text_digest": witness.keyed(self.text), "length": len(self.text)}
        witness.add(
            "note",
            event.at,
            id=digest(witness.keyed(f"note {event.session} {witness.state.count} {event.at}").encode()).hex(),
            pattern=candidate.pattern,
            key=short(moment, candidate.key),
            event=event.name,
            turn=witness.state.turn,
            call=witness.declared.get("id"),
            agent=event.agent,
            level=candidate.level,
            state="delivered" if shown else "suppressed",
            delivery="delivered" if sent else _DELIVERIES.get(reason, "withheld") if not shown else "flag_only",
            suppressed_by=reason,
            **{"kind": candidate.kind, **(words if candidate.private else {"text": self.text}), **candidate.facts},
            remember=self.remember,
        )
