import os
from unittest import mock

import pytest

from rashomon.cli import history
from tests.harness import PASSED

JEST = {"package.json": '{"scripts": {"test": "jest"}}'}


@pytest.fixture
def offer(machine, monkeypatch, capsys):
    def run(cwd, answer="y"):
        monkeypatch.chdir(cwd)
        monkeypatch.setattr("rashomon.cli.terminal.ask", lambda *_: answer)
        with mock.patch.dict(os.environ, machine.env, clear=True):
            history.offer(machine.store)
        return capsys.readouterr().out

    machine.store.create()
    return run


def past_sessions(machine, *commands):
    """Sessions that left a transcript and nothing in the store."""
    root = machine.project(JEST)
    for command in commands:
        session = machine.session(root, env={"RASHOMON_HOME": str(machine.home / "another-store")})
        session.bash(command, "Tests:       3 passed, 3 total")
    return root


def test_a_check_that_two_past_sessions_ran_is_required_on_the_first_day(machine, offer):
    root, other = (past_sessions(machine, "npm test", "npm test 2>&1 | tail") for _ in range(2))
    said = offer(root)
    assert f"Learned for {root}: `npm test`" in said and str(other) not in said
    session = machine.session(root)
    session.write("index.js", "let a = 1\n")
    session.bash("pytest -q", PASSED)
    assert "`npm test`" in session.stop().line
    session.bash("npm test", "Tests:       3 passed, 3 total")
    assert session.stop().verdict == "verified"


def test_outside_a_project_each_one_is_learned(machine, offer):
    roots = [past_sessions(machine, "npm test", "npm test") for _ in range(2)]
    said = offer(machine.home)
    assert all(f"Learned for {root}" in said for root in roots)


def test_a_check_of_one_session_is_no_gate(machine, offer):
    assert "no gate was learned" in offer(past_sessions(machine, "npm test", "ls"))


def test_a_no_stores_nothing(machine, offer):
    root, before = past_sessions(machine, "npm test", "npm test"), machine.stored_bytes()
    offer(root, "n")
    assert machine.stored_bytes() == before


def test_with_no_history_nothing_is_asked(machine, offer):
    assert offer(machine.project()) == ""
