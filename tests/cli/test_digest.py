import json

import pytest

from tests.harness import PASSED


def digest(session, *words, **more):
    done = session.machine.cli("digest", "--session", session.id, *words, **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_fields_of_the_contract(session):
    session.edit()
    session.bash("pytest -k total | tail -1", PASSED)
    session.stop("Done. All tests pass.")
    got = digest(session)
    check = {"runner": "pytest", "kind": "test", "outcome": "pass", "source": "output", "fresh": True}
    assert check.items() <= got.pop("checks")[0].items()
    assert {
        "schema": 1,
        "session": session.id,
        "turn": session.turn,
        "verdict": "verified",
        "claims": {"done": True, "tests_pass": True, "admits_failure": False},
        "edited": ["shop/cart.py"],
        "cautions": ["subset"],
    }.items() <= got.items()


def test_it_is_the_last_turn_that_ended_or_the_one_named(session):
    first = session.turn
    session.edit()
    session.stop()
    session.prompt("thanks")
    session.stop("Welcome.")
    session.prompt("more")
    session.edit()
    assert digest(session)["verdict"] == "none"
    assert digest(session, "--prompt", first)["verdict"] == "unverified"
    assert session.machine.cli("digest", "--prompt", "no-such").returncode == 1


@pytest.mark.parametrize(
    "words, stdin",
    [
        (("--last-assistant-message", "All tests pass."), ""),
        (("--stdin",), '{"last_assistant_message": "Tests pass."}'),
    ],
)
def test_a_message_is_judged_and_nothing_is_written(session, words, stdin):
    session.edit()
    before = session.machine.stored_bytes()
    assert digest(session, *words, stdin=stdin)["unbacked"] == "tests_pass"
    assert session.machine.stored_bytes() == before


def test_it_fits_8_kib(session):
    for number in range(60):
        session.write(f"shop/{'é' * 80}{number}.py", "A = 1\n")
    session.stop()
    done = session.machine.cli("digest")
    assert 4096 < len(done.stdout.encode()) <= 8192
    assert (json.loads(done.stdout)["edited_count"], json.loads(done.stdout)["truncated"]) == (60, True)
