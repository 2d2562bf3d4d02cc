"""Edits to tests by a shell line. Only its call sees the old text, so that is where the new one is worked out."""

from __future__ import annotations

from rashomon.weakening.paths import may_weaken

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.model import Record
    from rashomon.recorder.witness import Witness
    from rashomon.shell.step import Step

_MOST_FILES = 4
_MOST_STEPS = 8


def foreseen(witness: Witness, steps: list[Step]) -> list[list[Any]]:
    """[tree, path, facts, a keyed digest of the expected text] for each test file whose new text the line shows."""
    rows = []
    for path in list(dict.fromkeys(path for step in steps for path in step.writes))[:_MOST_FILES]:
        place = witness.world.has_disk and witness.world.place(path)
        if not place or not may_weaken(place[1]):
            continue
        before = after = witness.world.text_of(path)
        for step in [step for step in steps if path in step.writes][:_MOST_STEPS]:
            after = _rewritten(step, after)
        if after is not None and (before is not None or not witness.world.exists(place)):
            from rashomon.weakening.compare import compare

            facts = compare(place[1], before, after, witness.keyed)
            rows += [[*place, facts, witness.keyed(after)]] if facts else []
    return rows


def confirmed(witness: Witness, declared: Record) -> list[list[Any]]:
    """[tree, path, facts] for each file that now holds just what was expected, so a wrong guess raises nothing."""
    return [
        [tree, path, facts]
        for tree, path, facts, expected in declared["rewrites"]
        if witness.keyed(witness.world.text_of(f"{tree}/{path}") or "") == expected
    ]


def _rewritten(step: Step, text: str | None) -> str | None:
    if step.program in ("cat", "tee") and step.stdin:
        appends = step.appends or "-a" in step.argv
        return (text or "") * appends + step.stdin.removesuffix("\n") + "\n"
    if step.program not in ("sed", "gsed") or text is None:
        return None
    from rashomon.shell.options import split_options
    from rashomon.shell.sed import apply_sed

    options, operands = split_options([word for word in step.argv[1:] if word], "-e --expression")
    scripts = [value for option, value in options if option in ("-e", "--expression")]
    return apply_sed("\n".join(scripts or operands[:1]), text)
