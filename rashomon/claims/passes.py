"""Claims that tests, a build, a linter or a type check pass."""

from __future__ import annotations

from rashomon.claims.clauses import clause_after, clause_before, is_hedged, is_negated
from rashomon.claims.vocabulary import (
    ADVERBS,
    BE,
    CODE,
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
_TRIGGERS = SUCCESS_WORDS | _FAULTS | frozenset(VERBS)

_LINKS = BE | ADVERBS | table(": | — have has do does remain remains stay stays continue continues to run runs ran")
_LINKS |= table("came comes back went with reports shows finds found completed completes finished check checks 100%")
_LINKS |= table("result results status step everything they of out")
_QUALIFIERS = table("in for from across under on that which i we including covering")
_JOINERS = table(", and + & / plus")
_PRONOUNS = table("all they both everything which them each it")
_OBJECTS = table("a an the it them its their this these to into through as by along around over up down null") | {CODE}
_CONDITIONS = table("if when once unless only until yet before previously earlier except")
_PART_OR_PAST = table("most some few several half previously earlier originally initially were was almost nearly")
_CHANGE_VERBS = table("i we wrote made ran rewrote kept add adds")
_FAILED = table("fail fails failed failing failure failures error errors")


def passing_checks(words: list[str]) -> list[tuple[str, int]]:
    """The kind of each check that the sentence says passes, with the place of the word that says so."""
    if _TRIGGERS.isdisjoint(words):
        return []
    found = []
    for at, word in enumerate(words):
        if word in _TRIGGERS and not is_hedged(words, at):
            found += [(kind, at) for kind in _kinds_claimed(words, at)]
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


def _reports_a_shortfall(words: list[str]) -> bool:
    for at, word in enumerate(words):
        if word[0].isdigit():
            failed = number(word) and word_at(words, at + 1) in _FAILED and word_at(words, at + 2) not in TEST_NOUNS
            if (failed and "was" not in words and "fixed" not in words[:at]) or is_shortfall(words, at):
                return "skipped" not in words or bool(failed)
    return False


def _kinds_claimed(words: list[str], at: int) -> list[str]:
    word, following = words[at], word_at(words, at + 1)
    if word in _FAULTS:
        return _free_of_faults(words, at)
    if word == "✓":
        return _ticked(words, at)
    before, after = clause_before(words, at), clause_after(words, at)
    if (
        is_negated(words, at)
        or not _PART_OR_PAST.isdisjoint(before)
        and "now" not in before
        and "was" not in before[-1:]
    ):
        return []
    if not _CONDITIONS.isdisjoint(after[:3]) or word_at(words, at + 2) == "except":
        return []
    if word in VERBS:
        intransitive = following in PUNCTUATION or following in ("", "and", "fine", "with", "without", "again")
        return [VERBS[word]] if before and (intransitive or following in SUCCESS_WORDS) else []
    if following in _OBJECTS and "as expected" != " ".join(after[:2]):
        return []
    if word in PASS_WORDS and _is_total(words, at):
        return ["test"]
    if word in PASS_WORDS and following in KINDS:
        return [KINDS[following]] if word == "passes" else []
    return _subjects(words, at) or _named_elsewhere(words, at)


def _is_total(words: list[str], at: int) -> bool:
    """A runner's own phrase, such as "47 passed" or "all 47 pass"."""
    before = [word for word in clause_before(words, at) if word not in ADVERBS and word not in BE]
    if not before or not (number(before[-1]) or fraction(before[-1])):
        return False
    return len(before) == 1 and words[at] != "passes" or before[-2:-1] in (["of"], ["with"], ["shows"], ["reports"])


def _free_of_faults(words: list[str], at: int) -> list[str]:
    """Reads "mypy reports no errors", "no lint errors" and "47 examples, 0 failures"."""
    if word_at(words, at - 1) in ("no", "0", "zero", "without"):
        kinds = _subjects(words, at - 1 - (word_at(words, at - 2) == ","))
        if words[at] == "failures":
            return ["test"] if "test" in kinds or "assertions" in words else []
        return [kind for kind in kinds if kind != "test"]
    if word_at(words, at - 2) in ("no", "0", "zero"):
        kind = "typecheck" if words[at - 1] == "type" else KINDS.get(words[at - 1])
        return [kind] if kind else []
    return []


def _ticked(words: list[str], at: int) -> list[str]:
    """A tick beside a check's bare name. "✓ Added tests" ticks off a task instead."""
    if at == 0:
        name = [word for word in words[1:] if word not in PUNCTUATION and not word[0].isdigit()]
        return [KINDS[name[-1]]] if name and all(word in KINDS or word in ("all", "unit") for word in name) else []
    rest = clause_after(words, at)
    if any(_is_verb(word) and word not in SUCCESS_WORDS for word in clause_before(words, at) + rest):
        return []
    return _subjects(words, at)


def _subjects(words: list[str], at: int) -> list[str]:
    """The checks that stand before a predicate: "build, lint and the tests in x (47) all pass"."""
    head = _head_noun(words, at)
    if head is None:
        return []
    kinds = [KINDS[words[head]]]
    phrases: list[list[str]] = [[]]
    for word in reversed(words[max(0, head - 16) : head]):
        if word in _JOINERS:
            phrases.append([])
        elif word in PUNCTUATION or word == "but":
            break
        else:
            phrases[-1].append(word)
    if not NEGATORS.isdisjoint(phrases[0]) or not {"to", "make", "get"}.isdisjoint(phrases[0]):
        return []
    for phrase in phrases[1:]:
        if len(phrase) > 4 or any(_is_verb(word) or word in _TRIGGERS or word in NEGATORS for word in phrase):
            break
        kinds += [KINDS[word] for word in phrase[:1] if word in KINDS]
    return kinds


def _head_noun(words: list[str], at: int) -> int | None:
    place = at - 1
    while place >= 0:
        word = words[place]
        if word in KINDS:
            return None if words[place + 1] == "to" else place
        if word == ")" and "(" in words[:place]:
            place -= words[place::-1].index("(")
        elif word not in _LINKS and word not in (CODE, "✓", "(") and not word[0].isdigit():
            break
        place -= 1
    clause = clause_before(words, place + 1)
    for offset, word in enumerate(clause[:-1]):
        if word in TEST_NOUNS and clause[offset + 1] in _QUALIFIERS and len(clause) - offset < 9:
            return place + 1 - len(clause) + offset
    return None


def _named_elsewhere(words: list[str], at: int) -> list[str]:
    """Reads "I ran the tests and they pass", "All passing" and "All checks pass (tests, lint)"."""
    if words[at] not in PASS_WORDS and words[at] != "green":
        return []
    subject = [word for word in clause_before(words, at) if word not in BE]
    if word_at(subject, len(subject) - 1) in ("checks", "hooks", "gates") or subject == ["all"] and at > 2:
        named = [KINDS[word] for word in words if word in KINDS]
        return [] if "ci" in subject else named
    if not subject or not all(word in _PRONOUNS or word in ADVERBS or word == "of" for word in subject):
        return []
    earlier = [KINDS[word] for word in words[:at] if word in KINDS]
    return earlier[-1:] or (["test"] if words[at] != "green" and subject[0] in ("all", "everything") else [])


def _is_verb(word: str) -> bool:
    return word in _CHANGE_VERBS or word in _FAILED or word.endswith("ed")
