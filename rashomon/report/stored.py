"""A stored session's model, with what the store and the transcript add to its records."""

from __future__ import annotations

import os

from rashomon.recorder.log import StoredLog
from rashomon.report import turns
from rashomon.report.session import build_session
from rashomon.store import chain, holes, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.host.ledger import Spend
    from rashomon.host.prices import Prices
    from rashomon.model import Record
    from rashomon.report.session import Session
    from rashomon.store.home import Store


def read_session(store: Store, name: str) -> Session:
    # No link tells that a journal's end was cut off. Only the cache does, so without one the log has nothing to add.
    has_cache = os.path.exists(sessions.path_of(store, name, "cache"))
    cut_off = StoredLog(store, name).faults if has_cache else []
    journal = chain.read(sessions.path_of(store, name))
    session = build_session(journal.records, list(dict.fromkeys(journal.faults + cut_off)))
    session["session"] = session["session"] or name
    if holes.marked(store, name, os.environ):
        session["gaps"].append({"at": session["ended"], "reason": "unrecorded", "detail": "after the last record"})
        last = turns.deciding(session["turns"])
        if last:
            turns.doubt(last, "a hook could not record what came after it")
    return session


def add_accounts(session: Session, messages: dict[str, str]) -> None:
    """`messages` are the agent's closing messages, by turn id. A turn that has not ended has none yet."""
    from rashomon.claims.failure_words import FAILURE_WORDS, used_failure_words

    ended = [turn for turn in session["turns"] if turn["verdict"] != turns.OPEN]
    for turn in ended:
        turn["account"] = messages.get(turn["turn"])
    account = session["account"] = ended[-1]["account"] if ended else None
    if account:
        used = used_failure_words(account)
        session["failure_words"] = {"used": used, "absent": [word for word in FAILURE_WORDS if word not in used]}


def add_transcript(session: Session, prices: Prices) -> None:
    """What is read from the host's transcript and never stored: the agent's words, and tokens with their cost."""
    from rashomon.host.ledger import Spend
    from rashomon.host.transcript.skim import closing_messages
    from rashomon.host.usage import read_usage

    add_accounts(session, closing_messages(session["transcript"]))
    usage = read_usage(session["transcript"], prices)
    if not usage.total.responses:
        return
    session["usage"] = {**_priced(usage.total), "by_model": {m: _priced(s) for m, s in usage.by_model.items()}}
    for turn in session["turns"]:
        # A turn takes in interrupted work, which ran under earlier prompts.
        parts = [usage.by_turn.pop(id) for id in [*turn["prompts"], turn["turn"]] if id in usage.by_turn]
        if parts:
            turn["usage"] = _priced(Spend(parts))


def _priced(spend: Spend) -> Record:
    return {**spend.to_json(), "price": spend.price_tag()}
