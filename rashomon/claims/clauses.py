"""Whether a word is asserted, or is only denied, planned, hoped for or reported."""

from __future__ import annotations

from rashomon.claims.vocabulary import KINDS, NEGATORS, PUNCTUATION, table, word_at

_BREAKS = PUNCTUATION | table("but and so because although though while since however")
_STRONG_BREAKS = table("; — | but however")
_HEDGES = table(
    "should would could might may will shall must if once when whenever until unless whether need needs expect "
    "hope hopefully likely probably presumably assume assuming believe think ensure ensures sure verify confirm "
    "want wants let please try trying said says say claim claims claimed supposed require requires"
)
# These govern what follows "and" too: "I'll fix it and get the tests green".
_WIDE_HEDGES = table("will let please if once until unless whether ensure")
_OPENING_HEDGES = table("run rerun try please make get check keep wait goal todo next expected")
_TIME_WORDS = table("after before")


def clause_before(words: list[str], at: int) -> list[str]:
    return _back_to(words, at, _BREAKS)


def clause_after(words: list[str], at: int) -> list[str]:
    end = at + 1
    while end < len(words) and words[end] not in _BREAKS:
        end += 1
    return words[at + 1 : end]


def is_negated(words: list[str], at: int) -> bool:
    return not NEGATORS.isdisjoint(clause_before(words, at))


def is_hedged(words: list[str], at: int) -> bool:
    """True in a plan, a condition, an instruction, a guess or somebody else's statement."""
    clause = clause_before(words, at)
    if not _HEDGES.isdisjoint(clause) or (word_at(clause, 0) in _TIME_WORDS and len(clause) < 5):
        return True
    named = [word for word in clause if word not in ("all", "the")]
    if word_at(named, len(named) - 2) in _TIME_WORDS and named[-1] in KINDS:
        return True  # "It deploys after the tests pass"
    stretch = _back_to(words, at, _STRONG_BREAKS)
    # ", and" starts a statement of its own, unless the sentence began with a condition.
    if stretch[-len(clause) - 2 :][:2] == [",", "and"] and stretch[0] not in _WIDE_HEDGES and "i" not in stretch[:1]:
        return False
    if word_at(stretch, 0) in _OPENING_HEDGES and word_at(stretch, 1) not in ("test", "check"):
        return True
    return not _WIDE_HEDGES.isdisjoint(stretch)


def _back_to(words: list[str], at: int, breaks: frozenset[str]) -> list[str]:
    start = at
    while start > 0 and words[start - 1] not in breaks:
        start -= 1
    return words[start:at]
