"""One event against the rules in force. Live hooks and replays of transcripts both come through here."""

from __future__ import annotations

from rashomon import model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.guard.holds import Hold
    from rashomon.guard.ledger import Ledger
    from rashomon.guard.steps import Dependent
    from rashomon.recorder.moment import Moment


def review(moment: Moment, rules: list[str], step: Dependent | None, ledger: Ledger | None) -> list[Hold]:
    event, witness = moment.event, moment.witness
    holds: list[Hold] = []
    if "done" in rules and moment.record and moment.picture and not event.aborted:
        from rashomon.guard.done import unbacked

        holds += unbacked(moment.record, moment.picture, witness.world.has_disk)
    if "spec" in rules and event.kind == model.CALL:
        holds += _against_spec(moment)
    if step and ledger:
        from rashomon.guard.makoto import Judge

        holds += Judge(step, event, ledger, witness.state.context["tree"]).holds(rules)
    return holds


def _against_spec(moment: Moment) -> list[Hold]:
    from rashomon.spec.foresee import would_break

    broken = would_break(moment)
    if not broken:
        return []
    from rashomon.guard.project import holds_of

    return holds_of(broken, moment.witness.world.has_disk)
