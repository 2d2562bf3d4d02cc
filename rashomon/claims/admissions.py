"""Statements that something still fails, or was not run or finished."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before, is_negated
from rashomon.claims.passes import SUCCESS_WORDS, is_shortfall
from rashomon.claims.undone import DENIALS, SUBJECTS, not_achieved
from rashomon.claims.vocabulary import BE, CODE, KINDS, TEST_NOUNS, number, table, word_at

# A standing admission holds whatever else the message says. A recent one ("the tests failed") is withdrawn by a repair
# that is reported after it, and history ("the test was failing") by a repair that is reported anywhere.
STANDING, RECENT, HISTORY = "standing", "recent", "history"

_ERRORS = table("error errors regression regressions")
_FAILS = table("fail fails failing broken red crashes hangs breaks erroring flaky segfaults panics complains")
_FAILS |= table("hanging crashing panicking segfaulting")
_FAILED = table("failed failure failures broke crashed errored hung time timed times timing") | _ERRORS
_FEW = table("one two three four five few several some")
_REPORTS = table("reports shows has are with get gives hit throws raises")
_LASTING = table("still remain remains remaining persists persist preexisting unrelated left outstanding currently")
_LASTING |= table("continue continues already")
_REPAIRS = table("fix fixed fixes fixing resolved resolves addressed corrected repaired eliminated gone cleared")
_EARLIER = table("was were previously earlier originally initially had used before old why")
_SUPPOSED = table(
    "if when whenever would unless otherwise could can may might will should case handle handles prevent prevents"
)
_ON_PURPOSE = table(
    "fast straight loudly gracefully closed open early message messages handling path paths case cases mode validation"
)
_PLAIN_ADMISSIONS = table("untested unverified unfinished unresolved unimplemented unrun partway stuck ✗")
_PHRASES = (
    "gave up|giving up|ran out of|blocked by|blocked on|blocked from|am blocked|no luck|partially implemented|"
    "not all tests|partially done|partially complete|partly done|still needs|still need to|"
    "not installed|still running|still occurs|still happens|still reproduces|still throws|still panics|was denied|"
    "partially fixed|error when running|still reports|"
    "is incomplete|still incomplete|did not get to|requires approval|needs approval|need permission|need your approval"
).split("|")
_BAD_STATUS = ("with code 1", "exit code 1", "exit status 1")
_DIAGNOSES = table("problem cause bug")
_DESIGNED = table("specified intended designed documented")
# After any other word, "failures" are those of the code at work: "network failures", "it retries failures".
_BEFORE_OWN_FAILURES = BE | table("the these those other same new see saw seeing get got getting has have had with")


def admission(words: list[str]) -> str | None:
    if _has_phrase(words) or _leaves_it_to_you(words):
        return STANDING
    found = None
    for at, word in enumerate(words):
        if word.endswith(("error", "exception")) and (words[:2] == ["running", "it"] or words[:2] == ["i", "get"]):
            found = found if is_negated(words, at) or "now" in words else RECENT
        elif word in _FAILS or word in _FAILED:
            strength = _failure(words, at)
            if strength == STANDING:
                return STANDING
            found = found if found == RECENT else strength or found
        if word in DENIALS:
            if not_achieved(words, at):
                return STANDING
        elif word[0].isdigit() and is_shortfall(words, at) and "skipped" not in words:
            return STANDING
        elif word in SUCCESS_WORDS and _has_exception(words, at):
            return STANDING
    return found


def _has_phrase(words: list[str]) -> bool:
    text = " ".join(words)
    # What the code "now" does, or did under the label "Problem:", is no status of a check.
    describes = ("now" in words and SUBJECTS.isdisjoint(words)) or (words[0] in _DIAGNOSES and "was" in words)
    phrases = _PHRASES if describes else [*_PHRASES, *_BAD_STATUS]
    starts = [text.count(" ", 0, text.find(phrase)) for phrase in phrases if phrase in text]
    starts += [words.index(word) for word in _PLAIN_ADMISSIONS.intersection(words)]
    return any(_is_real(words, at) and "previously" not in words[:at] for at in starts)


def _leaves_it_to_you(words: list[str]) -> bool:
    """Reads "you'll need to run the tests yourself"."""
    return "yourself" in words and not {"need", "please"}.isdisjoint(words) and not SUBJECTS.isdisjoint(words)


def _is_real(words: list[str], at: int) -> bool:
    before = clause_before(words, at)
    offer = before[:2] in (["should", "i"], ["shall", "i"])
    return not is_negated(words, at) and (offer or _SUPPOSED.isdisjoint(before))


def _has_exception(words: list[str], at: int) -> bool:
    """Reads "all pass except one", "all but two pass" and "most tests pass"."""
    if words[at] not in ("pass", "passes", "passed", "passing", "green"):
        return False
    rest = [word for word in words[at + 1 : at + 3] if word != ","]
    return (
        word_at(rest, 0) in ("except", "apart", "aside")
        or "most" in clause_before(words, at)
        or " all but " in f" {' '.join(words[:at])} "
    )


def _failure(words: list[str], at: int) -> str | None:
    word, following = words[at], word_at(words, at + 1)
    before, after = clause_before(words, at), clause_after(words, at)
    if (
        not _is_real(words, at)
        or _is_behaviour(words, at)
        or (word in ("time", "timed", "times", "timing") and following != "out")
    ):
        return None
    if "still" in before or "still" in after[:2] or _is_partial_repair(before):
        return STANDING
    if _is_repaired(words, at) or words[:2] == ["before", ":"]:
        return None
    if not _LASTING.isdisjoint(before[-4:] + after[:4]):
        return STANDING
    counted = any(number(other) or other in _FEW for other in before[-2:])
    if word in _ERRORS:
        reported = not _REPORTS.isdisjoint(before) and before[0] not in ("added", "adds")
        return RECENT if (counted or reported) and not SUBJECTS.isdisjoint(before + after) else None
    near = (before[-6:] or words[max(0, at - 4) : at]) + after[: 5 if following == "in" else 2]
    if (
        not counted
        and SUBJECTS.isdisjoint(near)
        and before[-1:] not in ([CODE], ["it"], ["is"])
        and CODE not in after[: 2 if following == "in" else 1]
    ):
        own = not before or not _BEFORE_OWN_FAILURES.isdisjoint(before[-2:])
        return HISTORY if word == "failures" and own else None
    if not _EARLIER.isdisjoint(before + after):
        return None if "previously" in before else HISTORY
    if following in KINDS or word in ("failure", "failures"):
        return RECENT if counted or not BE.isdisjoint(before + after) else HISTORY
    if "but" in words[:at] or (counted and not SUCCESS_WORDS.isdisjoint(words)):
        return STANDING
    return STANDING if word in _FAILS else RECENT


def _is_behaviour(words: list[str], at: int) -> bool:
    """True where failing is what the code or a new test is meant to do, or what a test is about."""
    if word_at(words, at + 1) in _ON_PURPOSE or word_at(words, at - 1) == "for":
        return True
    before, after = clause_before(words, at), clause_after(words, at)
    if words[at] in _ERRORS and word_at(words, at + 1) in TEST_NOUNS:
        return True
    if words[at] in ("fail", "fails") and _is_a_rule(words, before, after):
        return True
    if before[-2:] == ["than", "a"] or (words[at] == "failing" and not before and after[:1] in (["at"], ["with"])):
        return "is" in words  # "Failing at start is better than a broken page"
    on_old_code = after[:2] == ["on", "main"] and "passes" in words[at:]
    return on_old_code or "reverted" in after or (after[:1] == ["without"] and not {"fix", "change"}.isdisjoint(after))


def _is_a_rule(words: list[str], before: list[str], after: list[str]) -> bool:
    """Reads "after the call fails, we retry", "it fails the job if" and "a bad id fails, as specified"."""
    if after[:2] in (["the", "job"], ["the", "build"]) and not {"if", "when", "unless"}.isdisjoint(after):
        return True
    if not SUBJECTS.isdisjoint(before):
        return False
    return (before[:1] in (["after"], ["once"]) and len(before) < 3) or not _DESIGNED.isdisjoint(words[-1:])


def _is_partial_repair(before: list[str]) -> bool:
    """True for "fixed 3 of the 5 failing tests"."""
    numbers = [word for word in before if word.isdigit()]
    return "of" in before and len(set(numbers)) == 2 and not _REPAIRS.isdisjoint(before)


def _is_repaired(words: list[str], at: int) -> bool:
    before, after = clause_before(words, at), clause_after(words, at)
    # In "my fix breaks a test", "fix" is a noun.
    verbs = [word for previous, word in zip(["", *before], before) if previous not in ("the", "my", "this")]
    if not _REPAIRS.isdisjoint(verbs):
        return True
    if not _REPAIRS.isdisjoint(after[:5]) and not is_negated(words, at + len(after)):
        return True
    return not SUCCESS_WORDS.isdisjoint(after) and "now" in before + after
