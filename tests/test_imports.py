"""What a hook imports is most of what it costs, so this guards its speed with no clock."""

import subprocess
import zipfile

import pytest

from tests.harness import PASSED, PYTHON

# Each takes a millisecond or more to import.
SLOW = {"re", "json", "typing", "enum", "hashlib", "datetime", "argparse", "dataclasses", "pathlib", "shlex", "fnmatch"}
NOT_ON_AN_ORDINARY_CALL = ("cli", "report", "install", "guard", "devrecord", "claims", "worktree.scan", "runners.table")


@pytest.fixture
def loaded(installed, monkeypatch):
    """Every module that the hooks have imported so far, beyond those of the interpreter's own start."""
    modules = set()

    def imported(*words, **more):
        done = subprocess.run([PYTHON, "-I", "-S", "-X", "importtime", *words], capture_output=True, check=True, **more)
        return done.stdout.decode(), {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    with zipfile.ZipFile(installed.home / "empty.pyz", "w") as empty:
        empty.writestr("__main__.py", "")
    start = imported(installed.home / "empty.pyz")[1]

    def hook(event, data, env):
        answer, names = imported(installed.store.path("rashomon.pyz"), "hook", input=data, env=env)
        modules.update(names - start)
        return answer

    monkeypatch.setattr(installed, "hook", hook)
    return modules


def test_an_ordinary_call(installed, loaded):
    session = installed.session()
    loaded.clear()
    session.read("shop/cart.py")
    session.edit()
    session.edit("tests/test_shop.py")
    session.bash("git status --short | head -5")
    assert "rashomon.recorder.calls" in loaded and not loaded & SLOW
    assert [name for name in loaded if name.removeprefix("rashomon.").startswith(NOT_ON_AN_ORDINARY_CALL)] == []


def test_a_whole_turn(installed, loaded):
    session = installed.session(start=False)
    session.edit()
    session.bash("pytest -q | tail -3", PASSED)
    assert session.stop("Done. All tests pass.").verdict == "verified"
    assert "rashomon.worktree.scan" in loaded and not loaded & SLOW
