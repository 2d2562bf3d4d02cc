"""Which checks a word such as "pass" or "clean" is said of."""

from __future__ import annotations

from rashomon.claims.clauses import clause_before
from rashomon.claims.vocabulary import ADVERBS, BE, CODE, KINDS, NEGATORS, PUNCTUATION, TEST_NOUNS, table, word_at

# Words that may stand between a check's name and what is said of it.
_LINKS = BE | ADVERBS | table(": | — have has do does remain remains stay stays continue continues to run runs ran")
_LINKS |= table("came come comes back went with reports shows finds found completed completes finished check checks")
_LINKS |= table("result results status step everything they of out packages crates modules")
_QUALIFIERS = table("in for from across under on that which i we including covering")
_JOINERS = table(", and + & / plus")
_SAID_OF_RUNS = table("pass passes passed passing green")
_BEFORE_A_NOUN = table("a an the one this that each first second third final last another")
_CLAUSE_WORDS = table("to make makes get keep that which when where for of in by with was were")
_ENDS_A_TOPIC = table("; — | but or sometimes fail fails failed")
_VERBS = table("i we wrote made ran rewrote kept add adds fail fails failing is are pass passes clean green")


def subjects(words: list[str], at: int) -> list[str]:
    """The checks that stand before a predicate: "build, lint and the tests in x (47) all pass"."""
    head = _head_noun(words, at)
    if head is None:
        return _inside_the_subject(words, at) if words[at] in _SAID_OF_RUNS else []
    kinds = [KINDS[words[head]]]
    phrases = _phrases_before(words, head)
    if not NEGATORS.isdisjoint(phrases[0]) or not {"to", "make", "get", "keep", "kept"}.isdisjoint(phrases[0]):
        return []
    for phrase in phrases[1:]:
        if len(phrase) > 4 or any(is_verb(word) or word in NEGATORS for word in phrase):
            break
        kinds += [KINDS[word] for word in phrase[:1] if word in KINDS]
    return kinds


def _phrases_before(words: list[str], at: int) -> list[list[str]]:
    """The members of the list that ends here, each backwards, and the nearest first."""
    phrases: list[list[str]] = [[]]
    for word in reversed(_without_asides(words[:at])):
        if word in _JOINERS:
            phrases.append([])
        elif word in PUNCTUATION or word == "but":
            break
        else:
            phrases[-1].append(word)
    return phrases


def _inside_the_subject(words: list[str], at: int) -> list[str]:
    """For a subject that ends in another noun: "all 3 test projects pass", "the tests and the audit both pass"."""
    if word_at(words, at - 1) in _BEFORE_A_NOUN:
        return []
    while word_at(words, at - 1) in BE or word_at(words, at - 1) in ADVERBS:
        at -= 1
    kinds: list[str] = []
    for phrase in _phrases_before(words, at):
        if len(phrase) > 6 or any(is_verb(word) or word in NEGATORS or word in _CLAUSE_WORDS for word in phrase):
            break
        kinds += [KINDS[word] for word in phrase if word in KINDS][:1]
    return kinds


def topic(words: list[str], at: int) -> list[str]:
    """The tests that a sentence opens with, when a later "pass" has no other subject.

    Reads "the tests are written and pass" and "the suite, with its slow part, passes".
    """
    head = next((place for place, word in enumerate(words[: min(at, 5)]) if word in TEST_NOUNS), None)
    if head is None or any(is_verb(word) or word in NEGATORS or word in _CLAUSE_WORDS for word in words[:head]):
        return []
    between = words[head + 1 : at]
    if not NEGATORS.isdisjoint(between) or not _ENDS_A_TOPIC.isdisjoint(between):
        return []
    left_out = all(word in BE or word in ADVERBS for word in clause_before(words, at))
    qualified = word_at(between, 0) in _QUALIFIERS and not any(map(is_verb, between)) and "," not in between
    return ["test"] if left_out or (qualified and "all" in words[:head]) else []


def _without_asides(words: list[str]) -> list[str]:
    kept: list[str] = []
    for word in words:
        if word == ")" and "(" in kept:
            del kept[-1 - kept[::-1].index("(") :]
        else:
            kept.append(word)
    return kept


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
    if clause[-1:] in (["that"], ["which"]):
        return None  # "tests for inputs that pass"
    for offset, word in enumerate(clause[:-1]):
        if word in TEST_NOUNS and clause[offset + 1] in _QUALIFIERS and len(clause) - offset < 9:
            return place + 1 - len(clause) + offset
    return None


def is_verb(word: str) -> bool:
    return word in _VERBS or word.endswith("ed")
