"""Load the fixtures. A file holds several runs of one runner, each under a line such as

    #### fail passed=2 files=tests/test_b.py exit=1 $ pytest -q

The first word is what the run came to. `unsettled` marks one whose output cannot tell, and `tail=misleads`
one whose last lines are just those of a pass.
"""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from rashomon.runners.table import find

FIXTURES = Path(__file__).parent / "fixtures"


class Recording(NamedTuple):
    name: str
    truth: str
    facts: dict
    command: str
    output: str

    @property
    def match(self):
        return find(shlex.split(self.command))


def _load(path):
    runs = re.split("^#### ", path.read_bytes().decode(), flags=re.MULTILINE)[1:]
    for number, run in enumerate(runs, 1):
        heading, _, output = run.partition("\n")
        words, _, command = heading.partition(" $ ")
        truth, *facts = words.split()
        yield Recording(f"{path.stem}-{number}", truth, dict(fact.split("=") for fact in facts), command, output)


RECORDINGS = [recording for path in sorted(FIXTURES.rglob("*.txt")) for recording in _load(path)]


def each(recordings):
    return pytest.mark.parametrize("run", recordings, ids=[run.name for run in recordings])
