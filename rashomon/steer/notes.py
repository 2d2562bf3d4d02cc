"""A note before it is decided on, and the `note` record that the decision leaves in the session's journal.

Fields of a `note` record; an empty one is left out:

    id             32 hex digits, for `rashomon why`
    pattern, kind  what fired: a key of PRIORITIES, and which sort of it
    key            a keyed digest of what the note is about; one key is said once a prompt
    event, turn    the host's name for the hook event, and the prompt's id
    call, agent    the call at which it fired, and the subagent that made that call
    level          NOTE is for the agent and shown to the person too; FLAG is for the person alone
    state          "delivered" if anyone got it, else "suppressed"
    delivery       "delivered" (the agent got it), "flag_only" (only the person), "holdout", "shadow" (arm off),
                   "suppressed_budget" or "withheld"
    suppressed_by  why the agent did not get a note: a key of REASONS
    text           word for word, unless it quotes a command or the person; then `text_digest` and `length`
    quotes         [length, keyed digest] of each of the person's instructions that it quotes
    cites          ids of the calls that it rests on
    gate, rule, lesson   the gate's name, or the rule's or lesson's id, that it came from
    source         where the outcome that it rests on came from: "exit" or "output"

A `steer` record holds only `remember`: what steering keeps in the session's state between hooks.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NOTE, FLAG = "note", "flag"
PREFIX = "rashomon record: "

# Of several notes at one call, the highest is sent.
PRIORITIES = {
    "integrity": 95,
    "continuity-briefing": 90,
    "claim-vs-record": 85,
    "regression-location": 80,
    "task-preflight": 72,
    "learned-fact": 70,
    "platform-rule": 60,
    "forbidden-code": 58,
    "required-evidence": 55,
    "stale-evidence": 50,
    "masked-status": 45,
    "ordering-rule": 30,
    "session-brief": 20,
}

# Why a note that is due cannot arrive.
OBSTACLES = {
    "version_old": "this version is older",
    "version_unknown": "the version could not be read",
    "surface": "delivery is not verified for the way this session was started",
    "channel_closed": "an earlier note did not reach the transcript",
}
REASONS = {
    "budget_prompt": "this prompt's budget was spent",
    "budget_batch": "a more urgent note went out at the same call",
    "steer_off": "steering is off",
    "config_unreadable": "config.json does not read",
    "holdout": "this session is held out for measurement",
    "arm_off": "this run's arm is off",
    "ci": "CI is set",
    "call_failed": "the call failed",
    "turn_ended": "the turn had ended",
    **OBSTACLES,
}


class Candidate:
    """`text` comes after PREFIX, and all outside text in it has been through `wording.quote`."""

    def __init__(
        self,
        pattern: str,
        key: str,
        text: str,
        *,
        kind: str = "",
        level: str = NOTE,
        lasting: str = "",
        private: bool = False,
        withheld: str = "",
        remember: dict[str, Any] | None = None,
        **facts: Any,
    ) -> None:
        self.pattern, self.kind, self.level, self.text = pattern, kind, level, text
        self.key = key  # said once a prompt
        self.lasting = lasting  # said once a session; it may be the same as `key`
        self.private = private  # it quotes a command or the person, so only its digest is stored
        self.withheld = withheld  # a reason to count it and show it to nobody
        self.remember = remember or {}  # for the session's state, unless the note has to wait
        self.facts = facts  # further fields of its record: `cites`, `gate`, `rule`, `lesson`, `source`, `quotes`
