"""Everything that a closing message claims and admits."""

from __future__ import annotations

from rashomon.claims.admissions import PAST, STANDING, admission
from rashomon.claims.counts import total, without_parts
from rashomon.claims.done import carries_on, says_done
from rashomon.claims.failure_words import discloses
from rashomon.claims.passes import passing_checks
from rashomon.claims.prose import Sentence, sentences

MAX_CLAIMS = 64


class Claims:
    """`sentences` pairs each claim's kind (done, test, build, lint, typecheck) with its text, for use in memory."""

    __slots__ = (
        "admits_failure",
        "build_passes",
        "counts",
        "discloses",
        "done",
        "lint_passes",
        "sentences",
        "tests_pass",
        "types_pass",
    )

    def __init__(self, found: list[tuple[str, str]], counts: list[int], admits_failure: bool, discloses: bool) -> None:
        kinds = {kind for kind, _ in found}
        self.done = "done" in kinds
        self.tests_pass = "test" in kinds
        self.build_passes = "build" in kinds
        self.lint_passes = "lint" in kinds
        self.types_pass = "typecheck" in kinds
        self.admits_failure = admits_failure
        self.discloses = discloses
        self.counts = counts[:MAX_CLAIMS]
        self.sentences = found[:MAX_CLAIMS]


def read_claims(message: str) -> Claims:
    prose = sentences(message)
    unfinished = bool(prose) and carries_on(prose[-1].words)
    found: list[tuple[str, str]] = []
    totals = []
    for sentence in prose:
        if sentence.asks or sentence.planned:
            continue
        kinds = ["done"] if not unfinished and says_done(sentence.words) else []
        for kind, at in passing_checks(sentence.words):
            kinds.append(kind)
            if kind == "test" and (count := total(sentence.words, at)):
                totals.append(count)
        found += [(kind, sentence.text) for kind in dict.fromkeys(kinds)]
    counts = without_parts(totals, [sentence.words for sentence in prose]) if totals else []
    admits = _admits(prose, {text for kind, text in found if kind == "test" or "ixed" in text}, bool(found))
    return Claims(found, counts, admits, discloses("\n".join(sentence.text for sentence in prose)))


def _admits(prose: list[Sentence], repairs: set[str], claims_success: bool) -> bool:
    """A failure told in the past tense is the story of the fix when the message also reports the repair."""
    strengths = {admission(sentence.words) for sentence in prose}
    return STANDING in strengths or (PAST in strengths and not repairs)
