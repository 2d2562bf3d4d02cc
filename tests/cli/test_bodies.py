import json
import stat
from pathlib import Path

from rashomon.store import bodies
from tests.harness import IN_AGENT


def copies(machine):
    return {name: data for name, data in machine.stored_bytes().items() if name.endswith(".body")}


def test_nothing_is_copied_until_this_project_opts_in(machine, session):
    machine.cli("bodies", "on", cwd=machine.project())
    session.send("SessionEnd")
    assert not copies(machine)


def test_a_session_and_its_subagents_are_copied_at_its_end(machine, session):
    assert "holds everything" in machine.cli("bodies", "on", cwd=session.root / "shop").stdout
    session.edit(agent="a1")
    session.stop()
    assert not copies(machine)
    session.send("SessionEnd")
    kept = copies(machine)
    assert sorted(kept) == [f"sessions/{session.id}.a1.body", f"sessions/{session.id}.body"]
    assert kept[f"sessions/{session.id}.body"] == session.transcript.read_bytes()
    assert {stat.S_IMODE(Path(machine.store.path(name)).stat().st_mode) for name in kept} == {0o600}
    assert "kept: 1 transcript of this project" in machine.cli("bodies", "status", cwd=session.root).stdout
    assert (bodies.remove_all(machine.store), copies(machine)) == (2, {})


def test_off_stops_the_copying(machine, session):
    for word in ("on", "off"):
        machine.cli("bodies", word, cwd=session.root)
    session.send("SessionEnd")
    assert not copies(machine)
    assert "bodies: off" in machine.cli("bodies", cwd=session.root).stdout


def test_a_transcript_too_large_for_the_cap_is_not_copied(machine):
    session = machine.session(prompt="x" * 60_000, env={"RASHOMON_STORE_CAP_BYTES": "100000"})
    machine.cli("bodies", "on", cwd=session.root)
    session.send("SessionEnd")
    assert not copies(machine)


def test_the_agent_cannot_turn_it_on(machine):
    assert machine.cli("bodies", "on", env=IN_AGENT).returncode == 1
    assert not machine.store.exists()


def test_backtest_finds_the_live_fire_again_and_writes_nothing(machine, session):
    machine.cli("bodies", "on", cwd=session.root)
    session.edit()
    session.bash("pytest -q | head -1", "collecting")
    session.stop()
    session.send("SessionEnd")
    session.transcript.unlink()
    before = machine.stored_bytes()
    done = machine.cli("backtest", "--sensor", "masked-status", cwd=session.root)
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"schema": "backtest/1", "sensor": "masked-status", "sessions": 1, "fidelity": 1.0},
        {"session_id": session.id, "fires": 1, "live_run": True, "live_fires": 1, "matched": 1},
    ]
    assert machine.stored_bytes() == before


def test_backtest_says_what_it_lacks(machine):
    assert "bodies on" in machine.cli("backtest", "--sensor", "masked-status").stderr
    done = machine.cli("backtest", "--sensor", "task-preflight")
    assert (done.returncode, "cannot be replayed" in done.stderr) == (1, True)
