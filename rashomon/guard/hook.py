"""Guard's part in a hook. It runs after the recorder, and an exception here lets the step through."""

from __future__ import annotations

from rashomon import model
from rashomon.guard import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.guard.ledger import Ledger
    from rashomon.recorder.moment import Moment


def respond(moment: Moment) -> None:
    rules, report_only = settings.in_force(moment.config, moment.project)
    event = moment.event
    ledger_rules = [rule for rule in rules if rule in settings.LEDGER_RULES]
    # A resumed session's transcript may not be there yet, so its ledger waits for the next event.
    if not ledger_rules or event.kind == model.END or event.source in ("resume", "compact"):
        _decide(moment, rules, report_only, None)
        return
    from rashomon.guard.keeping import StoredLedger

    stored = StoredLedger(moment, ledger_rules)
    try:
        clerk = stored.open()
        if moment.record:
            clerk.arrive(event)
        _decide(moment, rules, report_only, clerk.ledger)
        if moment.record and not moment.reply.hold:
            clerk.note(event)
        stored.save()
    finally:
        stored.close()


def _decide(moment: Moment, rules: list[str], report_only: bool, ledger: Ledger | None) -> None:
    event = moment.event
    if event.aborted or event.kind not in (model.CALL, model.STOP) or (event.call and rules == ["done"]):
        return
    from rashomon.guard.review import review
    from rashomon.guard.steps import dependent_step

    if event.call and not moment.record:  # A repeat is judged on what the first was.
        moment.witness.declared = moment.witness.state.open.get(event.call.id, {})
    step = dependent_step(event, moment.witness)
    holds = review(moment, rules, step, ledger)
    asks = "questions" in rules and step is not None
    if holds or asks or event.kind == model.STOP:
        from rashomon.guard import answers

        enforced = not report_only and settings.may_hold_in(event.cwd or moment.project, moment.environ)
        (answers.at_stop if event.kind == model.STOP else answers.at_call)(moment, holds, asks, enforced)
