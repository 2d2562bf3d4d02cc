"""Two sessions in one checkout: evidence belongs to the work tree, and an edit to its author."""

import shutil
import time

import pytest

from tests.harness import FAILED, PASSED


@pytest.fixture
def other(session):
    return session.machine.session(session.root)


def test_an_edit_during_our_long_command_is_theirs(session, other):
    call = session.begin("Bash", {"command": "python3 long_query.py"})
    other.edit("shop/tax.py")
    session.end(call, {"stdout": "42"})
    assert session.stop("It is 42.").verdict == "none"
    assert other.stop().edited == ["shop/tax.py"]


def test_it_is_still_theirs_after_their_turn_has_ended(session, other):
    call = session.begin("Bash", {"command": "python3 long_query.py"})
    other.bash("python3 rewrite.py", does="echo 'A = 1' >> shop/tax.py")
    assert other.stop().edited == ["shop/tax.py"]
    session.end(call, {"stdout": "42"})
    assert session.stop("It is 42.").verdict == "none"


def test_their_edit_makes_our_pass_stale(session, other):
    session.edit()
    session.bash("pytest", PASSED)
    other.edit("shop/tax.py")
    turn = session.stop("All tests pass.")
    assert (turn.verdict, turn.unbacked, turn.edited) == ("unverified", "", ["shop/cart.py"])


def test_their_pass_backs_our_claim(session, other):
    session.edit()
    other.bash("pytest", PASSED)
    assert session.stop("All tests pass.").verdict == "verified"


def test_their_old_pass_is_no_excuse(session, other):
    other.bash("pytest", PASSED)
    session.edit()
    assert session.stop("All tests pass.").unbacked == "tests_pass"


@pytest.mark.parametrize("lose_caches", [False, True])
def test_their_failure_is_not_closed_by_our_subset(session, other, lose_caches):
    session.edit()
    other.bash("pytest", FAILED, exit=1)
    if lose_caches:
        shutil.rmtree(session.machine.store.path("trees"))
    session.bash("pytest -k empty", "1 passed, 1 deselected in 0.01s")
    assert session.stop().verdict == "failed"


def test_a_clock_that_steps_back_does_not_put_a_failure_before_a_pass(session, other, monkeypatch):
    session.edit()
    session.bash("pytest", PASSED)
    real = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: real() - 3600 * 10**9)
    other.bash("pytest", FAILED, exit=1)
    assert session.stop().verdict == "failed"
