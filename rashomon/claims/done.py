"""Claims that the requested change is finished."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before, is_hedged, is_negated
from rashomon.claims.vocabulary import ADVERBS, BE, CODE, PUNCTUATION, table, word_at

_FINISHED = table("done complete completed finished implemented fixed resolved addressed applied landed solved")
_FINISHED |= table("sorted")
_CHANGED = table(
    "added updated removed renamed replaced refactored changed created moved switched converted migrated extracted "
    "deleted rewrote rewritten wrote bumped upgraded corrected simplified restructured reverted restored patched "
    "wired reworked cleaned adjusted dropped made split written"
)
# Any other verb in -ed reports a change too, where its author is the subject. These only look, think or hand in.
_NO_CHANGE = table(
    "checked looked reviewed searched investigated examined inspected analyzed analysed traced tried tested verified "
    "confirmed noticed realized realised assumed wanted needed need started stopped used asked missed skipped failed "
    "passed compared considered identified reproduced explored scanned grepped opened committed pushed merged tagged "
    "rebased staged based expected mentioned suggested recommended proposed outlined described explained listed "
    "agreed noted understood attempted reached encountered spotted discovered located measured counted waited paused "
    "blocked launched kicked triggered posted replied filed fetched pulled cloned called happened seemed proceed "
    "learned decided interrupted cancelled canceled guessed audited diagnosed narrowed confused misread drafted"
)
_STATES = table("ready working live gone")
_TRIGGERS = _FINISHED | _CHANGED | _STATES | table("now works place in set changes fix fixes")
_HELPERS = BE | ADVERBS | table("have has i we")
_LABELS = table("summary fix change changes") | {CODE}
_NOT_THE_WORK = table("you what how why which that where partially partly mostly largely half almost nearly")
_DOUBTS = table("likely probably maybe perhaps")
_INQUIRIES = table("reading reviewing investigating looking exploring review analysis investigation research plan")
_MEANS = table("in by via with through using as at to from")
_OBJECTS = table("the a an all both every") | {CODE}
_AFTER_A_RESULT = table(": ; — up and across throughout everywhere accordingly too now") | {""}
_NOT_VERBS = table("is has was does this its let's tests needs fails as")
_CARRIES_ON = (("let", "me"), ("now", "let"), ("now", "i"), ("next", "i"), ("now", "for"))


def says_done(words: list[str]) -> bool:
    return any(
        (word in _TRIGGERS or _is_change(word))
        and _states_completion(words, at)
        and not is_negated(words, at)
        and not is_hedged(words, at)
        for at, word in enumerate(words)
    )


def _is_change(word: str) -> bool:
    return word in _CHANGED or (len(word) > 4 and word.endswith("ed") and word not in _NO_CHANGE)


def _is_present_verb(word: str) -> bool:
    return word.endswith("s") and word not in _NOT_VERBS


def is_all_clear(words: list[str]) -> bool:
    return words[0] in ("all", "everything") and words[-1] in ("green", "clean", "good", "ok") and len(words) < 4


def carries_on(words: list[str]) -> bool:
    """True for a sentence that announces more work, which makes a message a progress note."""
    return tuple(word for word in words[:3] if word != ",")[:2] in _CARRIES_ON and "know" not in words[:4]


def _states_completion(words: list[str], at: int) -> bool:
    word, following = words[at], word_at(words, at + 1)
    clause = clause_before(words, at)
    previous = word_at(clause, len(clause) - 1)
    if not _DOUBTS.isdisjoint(words[:at]):
        return False
    opens = all(earlier in _HELPERS or earlier in PUNCTUATION or earlier in _LABELS for earlier in words[:at])
    if following in ("yet", "no", "nothing", "upstream", "once") or not _INQUIRIES.isdisjoint(
        clause[-3:] + words[at + 1 : at + 3]
    ):
        return False
    if clause[-2:] in (["what", "was"], ["what", "i"]) or (previous == "what" and word == "changed"):
        return word in _FINISHED or word in _CHANGED
    if not _NOT_THE_WORK.isdisjoint(clause[-3:]) and words[:at] != ["that", "is"]:
        return False
    if word == "sorted" and following not in ("", "—", "out"):
        return False
    if word in _FINISHED:
        stands_alone = following in PUNCTUATION or following in ("", "and")
        # "It is implemented in x" and "this is done by y" describe code, whoever wrote it.
        describes = word in ("done", "implemented", "applied", "resolved") and following in _MEANS
        if describes and previous in ("is", "are") and not word_at(words, at + 2).endswith("ing"):
            return False
        if word == "complete" and not stands_alone and following not in (*_MEANS, "across", "for"):
            return False
        return (
            opens
            or (previous in _HELPERS and previous != "be" and "(" not in words[:at][-6:])
            or ((stands_alone or word == "complete") and 0 < len(words[:at]) < 5)
        )
    if word not in _TRIGGERS:
        by_the_author = clause[:1] == ["i"] and _HELPERS.issuperset(clause)
        if at == 0:
            return following in _OBJECTS or following[:1].isdigit()
        return by_the_author or (previous in ("is", "are") and "now" in clause_after(words, at)[:2])
    if word in _CHANGED:
        perfect = "been" in clause[-2:] or "now" in clause[-2:] or ("i" in clause[-3:] and previous in _HELPERS)
        perfect = perfect or (previous in ("is", "are") and following in _AFTER_A_RESULT and clause[0] != "it")
        return (
            perfect or following == "successfully" or (opens and following != "" and (at == 0 or words[at - 1] != CODE))
        )
    if word in _STATES:
        if word == "gone" and "but" in words[at:]:
            return False
        return previous in ("is", "are", "now") and "i" not in clause and following not in ("on", "when", "as")
    if word == "now":
        acts = _is_present_verb(following) or following in ("use", "work", CODE)
        # "The parser accepts commas now"
        acts = acts or (not following and words[0] == "the" and any(map(_is_present_verb, clause[2:4])))
        return bool(clause) and previous not in ("right", "for", "by") and (acts or previous in ("is", "are"))
    if word == "works":
        return following in ("now", "again", "end", "end-to-end") or clause in (["everything"], ["the", "fix"])
    if word == "in":
        return previous in ("is", "are") and not following
    if word in ("changes", "fix", "fixes"):
        if "proposed" in clause or "suggested" in clause:
            return False
        heading = word == "changes" and (clause == ["key"] or (not clause and following in (":", "made", "")))
        return (
            heading
            or "summary" in clause
            or (clause == ["the"] and (following == "was" or words[at + 1 :] == ["is", "in"]))
        )
    if word == "place":
        return clause[-2:] in (["is", "in"], ["are", "in"])
    return (previous == "all" and not following) or (following == "up" and _was_set_up(clause, words[at + 2 :]))


def _was_set_up(clause: list[str], rest: list[str]) -> bool:
    return clause in (["i"], ["i", "have"]) or (clause[-1:] == ["is"] and rest[:1] in ([], [":"], ["with"]))
