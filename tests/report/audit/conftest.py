import json

import pytest

from tests.transcripts import Rows


@pytest.fixture
def history(machine):
    return machine.home / ".claude/projects/-home-ada-shop"


@pytest.fixture(params=["new", "old"])
def rows(history, request):
    rows = Rows(history / "first.jsonl", old=request.param == "old")
    rows.prompt()
    return rows


@pytest.fixture
def audit(machine):
    def run(*words):
        done = machine.cli("audit", "--json", *words)
        assert done.returncode == 0, done.stderr
        found = json.loads(done.stdout)
        assert not found["faults"]
        return found

    return run


@pytest.fixture
def verdicts(audit):
    return lambda *words: [turn["verdict"] for session in audit(*words)["sessions"] for turn in session["turns"]]
