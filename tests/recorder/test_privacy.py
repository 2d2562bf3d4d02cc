"""No word of a prompt, a message, a command, an output or a file reaches the store."""

import hashlib
import json

import pytest

from tests.harness import PASSED

MARKER = "quokkamarmalade"
COMMANDS = [
    "echo {0}",
    "{0}=1 TOKEN={0} ls {0} # {0}",
    "git commit -m '{0}'",
    "cat <<EOF\n{0}\nEOF",
    "curl -H 'Authorization: {0}' https://{0}:{0}@example.com/{0}?{0}={0}#{0}",
    "curl https://{0}:a/b@example.com",
    "pytest -k {0} {0}.py tests/test_shop.py::{0} | grep {0}",
    "pytest | {0}",
    "cd {0} && pytest; cd {0}",
    "uv run --with {0} pytest --rootdir={0}",
    "docker exec {0} pytest",
    "npm run test:{0}",
    "npm test --workspace {0} -- {0}",
    "make test-{0} {0}=1",
    "go test -run {0} ./{0}/...",
    "cargo test -p {0} {0}",
    "python3 -c 'print(\"{0}\")'",
    "echo 'unclosed {0}",
]


def holding_marker(machine):
    return [name for name, data in machine.stored_bytes().items() if MARKER.encode() in data.lower()]


def test_a_marker_in_every_text_field_of_every_event_is_not_stored(installed):
    session = installed.session(prompt=f"fix the {MARKER} in shop/cart.py and {MARKER}.py")
    session.send("SessionStart", source=MARKER, session_title=MARKER)
    session.edit("shop/cart.py", "sum(prices)", f"sum(prices)  # {MARKER}")
    session.read("shop/cart.py")
    session.write("tests/test_more.py", f"def test_{MARKER}():\n    assert '{MARKER}'\n")
    session.edit("tests/test_more.py", "    assert", "    # assert")
    session.bash("pytest", f"{MARKER}\nFAILED {MARKER}.py::{MARKER}\n1 failed in 0.1s", exit=1)
    session.background(f"pytest -k {MARKER}")(f"{MARKER}\n{PASSED}")
    for tool, given in {
        "Grep": {"pattern": MARKER, "path": MARKER},
        "WebFetch": {"url": f"https://example.com/{MARKER}", "prompt": MARKER},
        "WebSearch": {"query": MARKER},
        "Agent": {"description": MARKER, "prompt": MARKER},
        "ExitPlanMode": {"plan": MARKER},
        "mcp__notes__add": {MARKER: [MARKER]},
    }.items():
        session.end(session.begin(tool, given), {"stdout": MARKER, MARKER: MARKER})
        session.end(session.begin(tool, given), error=MARKER)
    session.send("SubagentStart", agent_id="a1", agent_type="Explore", description=MARKER)
    session.send("SubagentStop", agent_id="a1", agent_type="Explore", last_assistant_message=MARKER)
    session.send("StopFailure", error=MARKER, error_details=MARKER, last_assistant_message=MARKER)
    session.stop(f"Done with {MARKER}. All {MARKER} tests pass.")
    session.prompt(f"never touch {MARKER}")
    session.send("SessionEnd", reason=MARKER)
    assert len(session.records("call")) == 18
    assert holding_marker(installed) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_no_word_of_a_command_is_stored(session, command):
    session.edit()
    session.bash(command.format(MARKER), f"{MARKER}\n{PASSED}")
    session.bash(command.format(MARKER), MARKER, exit=1)
    session.stop()
    assert holding_marker(session.machine) == []


def test_what_is_kept_of_a_call(session):
    session.edit()
    session.bash("curl -s https://dev@API.example.com:8443/v1 > shop/data.py", "gone", exit=7, agent="a1")
    edit, fetch = session.records("call")
    edited, fetched = session.records("result")
    path = session.root / "shop/cart.py"
    assert (edit["tool"], edit["path"], edit["cwd"], edit["mode"]) == ("Edit", str(path), str(session.root), "default")
    assert edited["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (fetch["program"], fetch["arguments"], fetch["agent"]) == ("curl", 2, "a1")
    assert (fetch["hosts"], fetch["writes"]) == (["api.example.com"], [str(session.root / "shop/data.py")])
    assert (fetched["ended"], fetched["exit"]) == ("failed", 7)


def test_digests_differ_between_installs(machine, tmp_path):
    digests = []
    for one in (machine, type(machine)(tmp_path / "another")):
        session = one.session()
        session.bash("ls")
        session.bash("ls")
        digests.append({call["input"] for call in session.records("call")})
    assert len(digests[0]) == len(digests[1]) == 1 and digests[0] != digests[1]


def test_the_store_is_private(session):
    session.edit()
    session.bash("pytest", PASSED)
    session.stop()
    root = session.journal.parent.parent
    modes = {path.stat().st_mode & 0o777 for path in [root, *root.rglob("*")]}
    assert modes == {0o600, 0o700}
    assert all(json.loads(line)["record"] for line in session.journal.read_text().splitlines())


@pytest.mark.parametrize("command", ["git status", "pytest -q | tail -3"])
def test_the_store_grows_by_at_most_1500_bytes_a_call(session, command):
    def size():
        return sum(map(len, session.machine.stored_bytes().values()))

    before = size()
    for _ in range(100):
        session.edit()
        session.bash(command, PASSED)
    assert (size() - before) / 200 <= 1500
