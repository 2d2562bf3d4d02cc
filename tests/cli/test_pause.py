from rashomon.store import gaps
from tests.harness import FAILED, IN_AGENT, PASSED


def test_nothing_is_recorded_during_a_pause_and_no_pass_is_carried_over_it(session):
    machine = session.machine
    session.edit()
    session.bash("pytest", PASSED)
    machine.cli("pause")
    before = machine.stored_bytes()
    session.bash("pytest", FAILED, exit=1)
    assert machine.stored_bytes() == before
    machine.cli("resume")
    assert "incomplete (recording was paused)" in session.stop().line
    assert [gap["reason"] for gap in gaps.read(machine.store)] == ["paused", "resumed"]


def test_a_pause_between_turns_leaves_the_next_one_whole(session):
    session.stop()
    session.machine.cli("pause")
    session.machine.cli("resume")
    session.prompt("now")
    session.edit()
    session.bash("pytest", PASSED)
    assert session.stop().verdict == "verified"


def test_an_agent_cannot_pause(session):
    assert session.machine.cli("pause", env=IN_AGENT).returncode == 1
    assert "not paused" in session.machine.cli("resume").stdout


def test_an_ended_sessions_pass_is_not_carried_over_a_pause(session):
    machine = session.machine
    session.bash("pytest", PASSED)
    assert session.stop().verdict == "verified"
    for command in ("pause", "resume"):
        machine.cli(command)
        assert machine.cli("verify", cwd=session.root).returncode == 1
    assert machine.session(session.root).stop("All tests pass.").verdict == "unverified"
