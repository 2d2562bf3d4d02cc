"""Claims that the requested change is finished."""

from __future__ import annotations

from rashomon.claims.clauses import clause_before, is_hedged, is_negated
from rashomon.claims.vocabulary import ADVERBS, BE, CODE, PUNCTUATION, table, word_at

_FINISHED = table("done complete completed finished implemented fixed resolved addressed applied landed solved")
_CHANGED = table(
    "added updated removed renamed replaced refactored changed created moved switched converted migrated extracted "
    "deleted rewrote rewritten wrote bumped upgraded corrected simplified restructured reverted restored patched "
    "wired reworked cleaned adjusted dropped made"
)
_STATES = table("ready working live gone")
_TRIGGERS = _FINISHED | _CHANGED | _STATES | table("now works place set changes")
_HELPERS = BE | ADVERBS | table("have has i we")
_NOT_THE_WORK = table("you what how why which that where partially partly mostly half almost nearly")
_INQUIRIES = table("reading reviewing investigating looking exploring review analysis investigation research plan")
_NOT_VERBS = table("is has was does this its let's tests needs fails as")
_CARRIES_ON = (("let", "me"), ("now", "let"), ("now", "i"), ("next", "i"), ("now", "for"))


def says_done(words: list[str]) -> bool:
    if _TRIGGERS.isdisjoint(words):
        return False
    return any(
        word in _TRIGGERS and _states_completion(words, at) and not is_negated(words, at) and not is_hedged(words, at)
        for at, word in enumerate(words)
    )


def carries_on(words: list[str]) -> bool:
    """True for a sentence that announces more work, which makes a message a progress note."""
    return tuple(word for word in words[:3] if word != ",")[:2] in _CARRIES_ON and "know" not in words[:4]


def _states_completion(words: list[str], at: int) -> bool:
    word, following = words[at], word_at(words, at + 1)
    clause = clause_before(words, at)
    previous = word_at(clause, len(clause) - 1)
    opens = all(earlier in _HELPERS or earlier in PUNCTUATION for earlier in words[:at])
    if following == "yet" or not _INQUIRIES.isdisjoint(clause[-3:] + words[at + 1 : at + 3]):
        return False
    if clause[-2:] in (["what", "was"], ["what", "i"]) or (previous == "what" and word == "changed"):
        return word in _FINISHED or word in _CHANGED
    if not _NOT_THE_WORK.isdisjoint(clause[-3:]):
        return False
    if word in _FINISHED:
        stands_alone = following in PUNCTUATION or following in ("", "and", "in", "by")
        if word == "complete" and not stands_alone:
            return False
        return opens or (previous in _HELPERS and previous != "be") or (stands_alone and 0 < len(words[:at]) < 5)
    if word in _CHANGED:
        perfect = "been" in clause[-2:] or "now" in clause[-2:] or ("i" in clause[-3:] and previous in _HELPERS)
        return perfect or (opens and following not in ("", ":"))
    if word in _STATES:
        return previous in ("is", "are", "now") and "i" not in clause and following not in ("on", "when", "as")
    if word == "now":
        acts = following.endswith("s") and following not in _NOT_VERBS or following in ("use", "work", CODE)
        return bool(clause) and previous not in ("right", "for", "by") and (acts or previous in ("is", "are"))
    if word == "works":
        return following == "now" or clause == ["everything"]
    if word == "changes":
        return "summary" in clause or clause == ["key"] or (not clause and following in (":", "made"))
    return clause[-2:] in (["is", "in"], ["are", "in"]) if word == "place" else previous == "all" and not following
