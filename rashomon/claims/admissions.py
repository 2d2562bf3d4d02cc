"""Statements that something still fails, or was not run or finished."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before, is_negated
from rashomon.claims.passes import SUCCESS_WORDS, VERBS, is_shortfall
from rashomon.claims.vocabulary import CODE, KINDS, number, table, word_at

# A standing admission holds whatever follows. A past one is withdrawn when the message goes on to report the repair.
STANDING, PAST = "standing", "past"

_FAILS = table("fail fails failing broken red crashes hangs breaks erroring flaky")
_FAILED = table("failed failure failures broke crashed errored hung timed error errors regression regressions")
_LASTING = table("still remain remains remaining persists persist preexisting unrelated left outstanding currently")
_REPAIRS = table("fix fixed fixes fixing resolved resolves addressed corrected repaired eliminated gone cleared")
_EARLIER = table("was were previously earlier originally initially had used before")
_SUPPOSED = table("if when whenever would unless otherwise could will should case handle handles prevent prevents")
_ON_PURPOSE = table("fast loudly gracefully closed open early message messages handling path paths case cases mode")
_SUBJECTS = frozenset(KINDS) | table("ci check checks job pipeline one two three them others type compiler")
_CHECKING = table("run ran rerun running test tested verify verified execute executed compile compiled built validate")
_CHECKING |= table("validated confirm confirmed")
_FINISHING = table("finish finished complete completed fix fixed resolve resolved implement implemented done solve")
_FINISHING |= table("work working build reproduce")
_ATTEMPTS = table("get make install start figure find proceed continue access check")
_INABILITY = table("could can able unable manage failed")
_BETWEEN = table("yet been be able to actually fully a the chance had have get manage really even locally quite")
_PLAIN_ADMISSIONS = table("untested unverified unfinished unresolved incomplete unimplemented stuck ✗")
_PHRASES = (
    "gave up|giving up|ran out of|blocked by|blocked on|am blocked|no luck|partially implemented|partially fixed|"
    "partially done|partially complete|partly done|skipped the tests|skipped running|still needs|still need to|"
    "not installed|still running|still occurs|still happens|still reproduces|still throws|still panics|was denied"
).split("|")


def admission(words: list[str]) -> str | None:
    if _has_phrase(words):
        return STANDING
    found = None
    for at, word in enumerate(words):
        if word in _FAILS or word in _FAILED:
            strength = _failure(words, at)
            if strength == STANDING:
                return STANDING
            found = found or strength
        if word in ("not", "never", "unable", "without", "no", "none", "nothing", "failed", "no-longer"):
            if _not_achieved(words, at):
                return STANDING
        elif word[0].isdigit() and is_shortfall(words, at) and "skipped" not in words:
            return STANDING
        elif word in SUCCESS_WORDS and _has_exception(words, at):
            return STANDING
    return found


def _has_phrase(words: list[str]) -> bool:
    text = " ".join(words)
    starts = [text.count(" ", 0, text.find(phrase)) for phrase in _PHRASES if phrase in text]
    starts += [words.index(word) for word in _PLAIN_ADMISSIONS.intersection(words)]
    return any(_is_real(words, at) and "previously" not in words[:at] for at in starts)


def _is_real(words: list[str], at: int) -> bool:
    return not is_negated(words, at) and _SUPPOSED.isdisjoint(clause_before(words, at))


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
    if not _is_real(words, at) or following in _ON_PURPOSE or "0" in words[at + 1 : at + 3]:
        return None
    if word == "timed" and following != "out":
        return None
    clause = before + after
    lasting = not _LASTING.isdisjoint(before[-4:] + after[:4])
    if "still" in before or "still" in after[:2]:
        return STANDING
    repaired = not _REPAIRS.isdisjoint(before) and not {"the", "my", "this"}.intersection(_before_repair(before))
    if repaired or not _REPAIRS.isdisjoint(after[:5]) and not is_negated(words, at + len(after)):
        return None
    if not SUCCESS_WORDS.isdisjoint(after) and "now" in clause:
        return None
    if lasting:
        return STANDING
    counted = any(number(other) for other in before[-2:]) or number(word_at(words, at + 2)) and following == ":"
    if word in ("error", "errors", "regression", "regressions"):
        reported = not {"reports", "shows", "has", "are", "found"}.isdisjoint(before)
        return PAST if (counted or reported) and not _SUBJECTS.isdisjoint(words) else None
    near = before[-6:] + after[:2] if before else words[max(0, at - 4) : at] + after[:2]
    if not counted and _SUBJECTS.isdisjoint(near):
        return PAST if before[-1:] in ([CODE], ["it"]) or word == "failures" or "is" in before[-1:] else None
    if word in _FAILS and _EARLIER.isdisjoint(clause) and not (word == "failing" and following in KINDS):
        return STANDING
    passed_too = not SUCCESS_WORDS.isdisjoint(words) and counted and _EARLIER.isdisjoint(clause)
    if passed_too and following not in KINDS:
        return STANDING
    return None if "previously" in clause else PAST


def _before_repair(clause: list[str]) -> list[str]:
    """The words right before "fix", which tell the noun ("my fix breaks a test") from the verb."""
    return [word for word, following in zip(clause, clause[1:]) if following == "fix"]


def _not_achieved(words: list[str], at: int) -> bool:
    """Reads "I haven't run the tests", "could not fix it", "tests do not pass" and "no tests were run"."""
    before, after = clause_before(words, at), clause_after(words, at)
    if not {"if", "when", "would", "unless", "should", "you", "that", "which"}.isdisjoint(before[-4:]):
        return False
    if words[at] in ("no", "none", "nothing"):
        about_checks = words[at] == "nothing" or not _SUBJECTS.isdisjoint(after[:3]) or "way" in after[:1]
        outcome = not {"run", "ran", "executed", "tested", "pass", "passed", "verify"}.isdisjoint(after[1:5])
        return about_checks and outcome and _FAILED.isdisjoint(after)
    verb = next((word for word in after if word not in _BETWEEN), "")
    if words[at] == "without":
        return verb in ("running", "testing") and not _SUBJECTS.isdisjoint(after)
    first_person = not before or "i" in before or "we" in before or before[0] in _INABILITY | {"have", "did", "was"}
    about_checks = not _SUBJECTS.isdisjoint(words)
    if verb in SUCCESS_WORDS or verb in VERBS:
        return about_checks
    if verb in _CHECKING:
        return first_person or about_checks or verb.endswith("ed") or verb == "compile"
    if verb in _FINISHING:
        subject = not {"it", "this", "fix", "still", "yet"}.isdisjoint(before + after)
        return first_person or about_checks or subject or verb.endswith("ed")
    unable = words[at] in _INABILITY or not _INABILITY.isdisjoint(before[-1:] + after[:2])
    return first_person and unable and verb in _ATTEMPTS
