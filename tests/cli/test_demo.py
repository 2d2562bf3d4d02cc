import subprocess
from pathlib import Path

from tests.harness import PYTHON


def test_the_demo_runs_from_a_checkout_and_leaves_nothing(machine):
    root = Path(__file__).resolve().parents[2]
    before = set(machine.home.parent.rglob("*"))
    done = subprocess.run(
        [PYTHON, "-SB", "-m", "rashomon", "demo"], cwd=root, env=machine.env, capture_output=True, text=True
    )
    lines = [line.strip() for line in done.stdout.splitlines() if "rashomon: " in line]
    assert done.returncode == 0 and "scripted" in done.stdout
    assert [line.partition(" ")[2][:16] for line in lines] == [
        "verified - pytes",
        "passing tests we",
        "done was claimed",
    ]
    assert set(machine.home.parent.rglob("*")) == before
