"""Claims that tests, a build, a linter or a type check pass."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before, is_hedged, is_negated
from rashomon.claims.subjects import is_verb, subjects, topic
from rashomon.claims.vocabulary import (
    ADVERBS,
    BE,
    KINDS,
    NEGATORS,
    PUNCTUATION,
    TEST_NOUNS,
    fraction,
    number,
    table,
    word_at,
)

PASS_WORDS = table("pass passes passed passing")
SUCCESS_WORDS = PASS_WORDS | table("green succeed succeeds succeeded successful successfully clean cleanly ok ✓")
# These verbs name their check themselves: "it compiles".
VERBS = {"compiles": "build", "builds": "build", "compiled": "build", "typechecks": "typecheck", "lints": "lint"}
_FAULTS = table("errors issues warnings failures offenses violations problems findings")
_NONE_FAIL = table("failing fail failed broke")
_TRIGGERS = SUCCESS_WORDS | _FAULTS | _NONE_FAIL | frozenset(VERBS)

_MOST_TRIGGERS = 12
_BARE_NAME = frozenset(KINDS) | table("all unit")
_PRONOUNS = table("all they both everything which them each it")
_AFTER_A_PREDICATE = ADVERBS | SUCCESS_WORDS | table("on in with without after under across for at against when here")
_AFTER_A_PREDICATE |= table("too fine clean including except using every each & + first unchanged unmodified per via")
_AFTER_A_PREDICATE |= table("along alongside before")
_BEFORE_A_TOTAL = table("of with at shows reports gives")
_BEFORE_A_NAME = table("all the full whole entire existing new its unit integration")
_AROUND_NONE = table("there is are now more anymore left remain of the existing")
_CASES = table("examples cases scenarios assertions")
_RUN_WORDS = table("tests examples assertions specs")
_RAN = table("ran runs completes completed finished")
_HISTORY = table("was were fixed previously before from")
_HANDING_IN = table("commit committing committed push pushing pushed merge merging")
_CONDITIONS = table("if when once unless only until yet before previously earlier except")
_PART_OR_PAST = table("most some few several half previously earlier originally initially were was almost nearly")
_FAILED = table("fail fails failed failing failure failures error errors")


def passing_checks(words: list[str], previous: list[str]) -> list[tuple[str, int]]:
    """The kind of each check that the sentence says passes, with the place of the word that says so.

    `previous` is the sentence before it, which tells what "it" or "they" stands for.
    """
    if _TRIGGERS.isdisjoint(words):
        return [("test", len(words) - 1)] if _is_a_full_score(words) else []
    found = []
    for at in [at for at, word in enumerate(words) if word in _TRIGGERS][:_MOST_TRIGGERS]:
        if not is_hedged(words, at):
            found += [(kind, at) for kind in _kinds_claimed(words, at, previous)]
    if _reports_a_shortfall(words):
        return [(kind, at) for kind, at in found if kind != "test"]
    return found


def is_shortfall(words: list[str], at: int) -> bool:
    """True at the first number of "45/47" or "45 of 47"."""
    pair = fraction(words[at])
    if word_at(words, at + 1) in ("of", "out") and words[at].isdigit():
        wholes = [word for word in words[at + 2 : at + 4] if word.isdigit()]
        pair = fraction(f"{words[at]}/{wholes[0]}") if wholes else None
    return pair is not None and pair[0] < pair[1] and not PASS_WORDS.isdisjoint(clause_after(words, at))


def _is_a_full_score(words: list[str]) -> bool:
    """Reads "Unit tests: 156/156"."""
    named = [word for word in words if word not in PUNCTUATION]
    score = fraction(word_at(named, len(named) - 1))
    return score is not None and score[0] == score[1] > 0 and 1 < len(named) < 4 and KINDS.get(named[-2]) == "test"


def _reports_a_shortfall(words: list[str]) -> bool:
    for at, word in enumerate(words):
        if word[0].isdigit():
            failed = number(word) and word_at(words, at + 1) in _FAILED and word_at(words, at + 2) not in TEST_NOUNS
            if (failed and _HISTORY.isdisjoint(words)) or is_shortfall(words, at):
                return "skipped" not in words or bool(failed)
    return False


def _kinds_claimed(words: list[str], at: int, previous: list[str]) -> list[str]:
    word, following = words[at], word_at(words, at + 1)
    if word in _FAULTS:
        return _free_of_faults(words, at)
    if word in _NONE_FAIL:
        return _none_fail(words, at)
    if word == "✓":
        return _ticked(words, at)
    before, after = clause_before(words, at), clause_after(words, at)
    if is_negated(words, at) or _is_limited(before, after) or word_at(words, at + 2) == "except":
        return []
    if word_at(words, at - 1) in ("that", "which") and word_at(words, at - 2) in TEST_NOUNS:
        return []  # "Tests that pass locally may fail in CI"
    if word in VERBS:
        intransitive = not after or following in ("fine", "with", "without", "again") or following in SUCCESS_WORDS
        return [VERBS[word]] if before and intransitive else []
    if word in PASS_WORDS and _is_total(words, at):
        return ["test"]
    if word in ("green", "passing") and following == "suite":
        return ["test"] if not {"back", "fully", "now"}.isdisjoint(before) else []
    if word in PASS_WORDS and following == "all" and after[1:]:
        return _passed_by_the_code(before, after)
    if after and following not in _AFTER_A_PREDICATE and not following[0].isdigit() and not following.endswith("ly"):
        if following == "as":
            return subjects(words, at) if after[1:2] in (["expected"], ["before"], ["well"]) else _likewise(words, at)
        return _passed_by_the_code(before, after) if word in PASS_WORDS else []
    if word not in PASS_WORDS and word_at(before, len(before) - 2) in ("the", "a") and before[-1] in TEST_NOUNS:
        return []
    named = subjects(words, at) or _named_elsewhere(words, at, previous) or _likewise(words, at)
    return named or (topic(words, at) if word in PASS_WORDS or word == "green" else [])


def _is_limited(before: list[str], after: list[str]) -> bool:
    """True when the pass was in the past, is of a part only, or hangs on a condition."""
    if not _PART_OR_PAST.isdisjoint(before) and "now" not in before + after[:1]:
        return True
    if before[-1:] == ["only"] or ("you" in after[:3] and "for" in after[:2]):
        return True
    if after[:1] == ["before"] and not _HANDING_IN.isdisjoint(after[1:3]):
        return False
    return not _CONDITIONS.isdisjoint(after[:2]) and after[:2] != ["when", "run"]


def _passed_by_the_code(before: list[str], after: list[str]) -> list[str]:
    """Reads "it passes all tests". Any other object makes "pass" the verb for handing over an argument."""
    names = [word for word in after if word not in _BEFORE_A_NAME and not word.isdigit()]
    if names[1:] and names[1] not in _AFTER_A_PREDICATE and names[1] not in (*KINDS, "checks", "check"):
        return []  # "passes the test id"
    by_the_code = {"to", "i", "we", "by"}.isdisjoint(before[-1:])
    return [KINDS[names[0]]] if by_the_code and names and names[0] in KINDS else []


def _likewise(words: list[str], at: int) -> list[str]:
    """Reads "it now passes, as do the other tests" and "lint is clean and so is the suite"."""
    for place in range(at + 1, min(at + 4, len(words))):
        if words[place] in ("as", "so") and word_at(words, place + 1) in ("do", "does", "did", "is", "are"):
            return [KINDS[word] for word in clause_after(words, place) if word in KINDS][:1]
    return []


def _is_total(words: list[str], at: int) -> bool:
    """A runner's own phrase, such as "47 passed" or "all 47 pass"."""
    before = [word for word in clause_before(words, at) if word not in ADVERBS and word not in BE]
    if before and before[-1] in _CASES and "all" in clause_before(words, at):
        return not clause_after(words, at)
    if not before or not (number(before[-1]) or fraction(before[-1])):
        return False
    if word_at(words, at + 1) in TEST_NOUNS:
        return words[at] == "passing" and before[-2:-1] in ([], ["has"], ["have"], ["with"])
    return len(before) == 1 and words[at] != "passes" or word_at(before, len(before) - 2) in _BEFORE_A_TOTAL


def _free_of_faults(words: list[str], at: int) -> list[str]:
    """Reads "mypy reports no errors", "no lint errors" and "47 examples, 0 failures"."""
    if word_at(words, at - 1) in ("no", "0", "zero", "without"):
        if words[at] == "failures" and "," in words[:at] and not _RUN_WORDS.isdisjoint(words[:at]):
            return ["test"] if any(number(word) for word in words[:at]) else []
        if words[at] == "failures" and word_at(words, at + 1) in ("across", "in"):
            return ["test"] if not TEST_NOUNS.isdisjoint(clause_after(words, at)[:4]) else []
        named = subjects(words, at - 1)
        if words[at - 2 : at] in (["got", "0"], ["got", "no"]):
            named = [KINDS[word] for word in words[:at] if word in KINDS][-1:]
        if not named and words[at] == "failures" and not _RAN.isdisjoint(words[:at]):
            named = [KINDS[word] for word in words[:at] if word in KINDS]  # "I ran the suite twice; no failures"
        ran_through = words[at] == "errors" and not _RAN.isdisjoint(words[at - 3 : at])
        return [kind for kind in named if ran_through or (kind == "test") == (words[at] == "failures")]
    if word_at(words, at - 2) in ("no", "0", "zero"):
        kind = "typecheck" if words[at - 1] == "type" else KINDS.get(words[at - 1])
        return [kind] if kind and (kind != "test" or words[at] == "failures") else []
    return []


def _none_fail(words: list[str], at: int) -> list[str]:
    """Reads "no tests are failing" and "there are no failing tests"."""
    clause = [*clause_before(words, at), *clause_after(words, at)]
    rest = [word for word in clause if word not in _AROUND_NONE]
    return ["test"] if len(rest) == 2 and rest[0] in ("no", "zero", "none") and rest[1] in TEST_NOUNS else []


def _ticked(words: list[str], at: int) -> list[str]:
    """A tick beside a check's bare name. "✓ Added tests" ticks off a task instead."""
    if at == 0:
        name = [word for word in words[1:] if word not in PUNCTUATION and not word[0].isdigit()]
        return [KINDS[name[-1]]] if name and name[-1] in KINDS and _BARE_NAME.issuperset(name) else []
    rest = clause_after(words, at)
    if any(is_verb(word) and word not in SUCCESS_WORDS for word in clause_before(words, at) + rest):
        return []
    return subjects(words, at)


def _named_elsewhere(words: list[str], at: int, previous: list[str]) -> list[str]:
    """Reads "I ran the tests and they pass", "All passing" and "All checks pass (tests, lint)"."""
    if words[at] not in (*PASS_WORDS, "green", "succeeds") and words[at - 1 : at + 1] != ["all", "ok"]:
        return []
    subject = [word for word in clause_before(words, at) if word not in BE]
    if word_at(subject, len(subject) - 1) in ("checks", "hooks", "gates") or subject == ["all"] and at > 2:
        return [] if "ci" in subject else [KINDS[word] for word in words if word in KINDS]
    if words[at] == "green" and subject in ([], ["all"], ["everything"]) and at < 3:
        return [KINDS[word] for word in words[at:] if word in KINDS] if NEGATORS.isdisjoint(words) else []
    if not subject or not all(word in _PRONOUNS or word in ADVERBS or word == "of" for word in subject):
        return []
    earlier = [KINDS[word] for word in words[:at] if word in KINDS]
    if not earlier and words[at] in PASS_WORDS and subject[0] in ("it", "they", "both"):
        rest = words[at:] if "rest" in words[at:] else previous
        earlier = [KINDS[word] for word in rest if word in KINDS]
    return earlier[-1:] or (["test"] if words[at] in PASS_WORDS and subject[0] in ("all", "everything") else [])
