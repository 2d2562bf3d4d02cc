"""Statements that something was not run, not checked or not finished."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before
from rashomon.claims.passes import SUCCESS_WORDS, VERBS
from rashomon.claims.vocabulary import KINDS, table, word_at

DENIALS = table("not never unable without no none nothing neither failed no-longer skipped")
SUBJECTS = frozenset(KINDS) | table("ci check checks job pipeline one ones two three them others type compiler linker")

_CHECKING = table("run ran rerun running test tested verify verified execute executed compile compiled built validate")
_CHECKING |= table("validated confirm confirmed try tried exercise exercised")
_FINISHING = table("finish finished complete completed fix fixed resolve resolved implement implemented done solve")
_FINISHING |= table("work works worked working help build reproduce")
_ATTEMPTS = table("get go tell make install start figure find proceed continue access check")
_NO_SETBACK = table("changed committed pushed merged opened published see think resist help trigger")
_INABILITY = table("could can able unable manage managed failed")
_BETWEEN = table("yet been be able to actually fully a chance way had have manage managed really even locally quite")
_BETWEEN |= table("allowed permitted")
_OCCASIONS = (["get", "a"], ["get", "to"], ["get", "around"], ["have", "time"], ["had", "time"])
_THIS_MACHINE = table("here sandbox environment machine access locally")
_ASIDES = table("note aware mind")
_OUTCOMES = table("run ran executed tested pass passed verify")


def not_achieved(words: list[str], at: int) -> bool:
    """Reads "I haven't run the tests", "could not fix it", "tests do not pass" and "no tests were run"."""
    word, before, after = words[at], clause_before(words, at), clause_after(words, at)
    if not {"if", "when", "would", "unless", "should", "you"}.isdisjoint(before[-4:]) or "where" in before[-6:]:
        return False
    if _lacks_the_means(before, after) or (not before and after[:1] == ["the"] and _follows_a_run(words, at)):
        return True
    if word == "neither":
        return not _FINISHING.isdisjoint(after[-1:])
    if before[-2:] == ["i", "have"] and word == "no" and "to" in after and not _CHECKING.isdisjoint(after):
        return True  # "I have no device to test it on"
    if word in ("no", "none", "nothing"):
        about_checks = word == "nothing" or not SUBJECTS.isdisjoint(after[:3]) or "way" in after[:1]
        return about_checks and not _OUTCOMES.isdisjoint(after[1:5]) and "failures" not in after
    if word == "skipped":
        excused = "because" in words[at:] and not SUBJECTS.isdisjoint(before)
        return excused or (before in ([], ["i"]) and not SUBJECTS.isdisjoint(after[:4]))
    if after[:2] in _OCCASIONS and "to" in after:
        after = after[after.index("to") :]  # "I did not get a chance to test it"
    verb = next((word for word in after if word not in _BETWEEN), "")
    if word == "without":
        return verb in ("running", "testing") and not (SUBJECTS | {"anything"}).isdisjoint(after)
    describes_a_noun = not {"that", "which"}.isdisjoint(before[1:]) and _ASIDES.isdisjoint(before)
    describes_a_noun = describes_a_noun and "i" not in before[-3:]
    if after[:2] in (["a", "fix"], ["a", "test"]) or describes_a_noun:
        return False
    first_person = not before or "i" in before or "we" in before or before[0] in _INABILITY | {"have", "did", "was"}
    about_checks = not SUBJECTS.isdisjoint(before + after[:6] if before else words)
    if verb in SUCCESS_WORDS or (verb in VERBS and verb not in _CHECKING):
        return about_checks
    if verb in _CHECKING:
        return first_person or about_checks or verb.endswith("ed") or verb == "compile"
    if verb in _FINISHING:
        about_the_work = not {"it", "this", "that", "fix", "still"}.isdisjoint(before) or "yet" in after
        return first_person or about_checks or about_the_work or verb.endswith("ed")
    unable = word in _INABILITY or not _INABILITY.isdisjoint(before[-1:] + after[:2])
    a_check_cannot = before[-1:] in (["can"], ["could"]) and word_at(before, len(before) - 2) in KINDS
    left_open = "i" in before and (unable or after[-1:] == ["yet"]) and verb not in _NO_SETBACK
    return a_check_cannot or left_open or (first_person and unable and verb in _ATTEMPTS)


def _lacks_the_means(before: list[str], after: list[str]) -> bool:
    """Reads "I don't have Xcode here" and "Maven is not available in the sandbox"."""
    lacks = after[:1] == ["available"] or (after[:1] == ["have"] and "i" in before)
    return lacks and not _THIS_MACHINE.isdisjoint(after)


def _follows_a_run(words: list[str], at: int) -> bool:
    """Reads "I ran the linter, not the tests"."""
    return "ran" in words[:at] and word_at(words, at + 2) in KINDS
