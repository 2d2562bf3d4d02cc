import json
import os
import subprocess

import pytest

from tests.harness import FAILED, PASSED, PYTHON


@pytest.fixture
def green(session):
    session.edit()
    session.bash("pytest", PASSED)
    session.stop()
    return session


def verify(session, *words):
    return session.machine.cli("verify", *words, cwd=session.root / "shop")


def test_a_fresh_pass_verifies_also_after_a_commit_and_writes_nothing(green):
    green.outside("git commit -qam work")
    before = green.machine.stored_bytes()
    done = verify(green)
    assert (done.returncode, done.stdout) == (0, "rashomon: verified - pytest passed after the last edit.\n")
    assert green.machine.stored_bytes() == before


def test_any_change_takes_it_away_and_the_same_content_gives_it_back(green):
    green.outside("sed -i.bak s/7/8/ shop/tax.py && rm shop/tax.py.bak")
    assert verify(green).returncode == 1
    green.outside("git checkout shop/tax.py")
    assert verify(green).returncode == 0


def test_another_sessions_failure_counts(green):
    green.machine.session(green.root).bash("pytest -k total", FAILED, exit=1)
    assert json.loads(verify(green, "--json").stdout)["verdict"] == "failed"


def test_a_failure_that_was_only_edited_over_is_still_open(green):
    green.prompt("more")
    green.bash("pytest", FAILED, exit=1)
    green.edit()
    green.bash("pytest -k empty", PASSED)
    green.stop()
    green.prompt("thanks")
    green.stop("Welcome.")
    assert verify(green).returncode == 1


def test_a_project_with_no_record_is_not_verified(green):
    done = green.machine.cli("verify", cwd=green.machine.project())
    assert done.returncode == 1 and "no test or build run" in done.stdout


def test_as_a_pre_push_hook(installed):
    session = installed.session()
    hook = session.root / ".git/hooks/pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"#!/bin/sh\nexec {PYTHON} {installed.pyz} verify\n")
    os.chmod(hook, 0o755)
    installed.sh("git init -q --bare ../remote.git", session.root)
    session.edit()
    with pytest.raises(subprocess.CalledProcessError):
        installed.sh("git commit -qam work && git push -q ../remote.git main", session.root)
    session.bash("pytest", PASSED)
    assert "rashomon: verified" in installed.sh("git push -q ../remote.git main", session.root).stdout


def test_a_receipt_lists_the_evidence_and_keeps_names_as_text(session):
    session.write("shop/`<b>@team|.py", "A = 1\n")
    session.bash("mypy .", "Success: no issues found in 3 source files")
    session.edit()
    session.bash("pytest | tail -1", PASSED)
    session.stop()
    text = session.machine.cli("receipt", cwd=session.root).stdout
    assert text.startswith("### rashomon: verified\n")
    assert "| `mypy` (build) | all | pass | **no, stale** |" in text
    assert "| `pytest` (test) | all | pass, 3 passed, read from its output | yes |" in text
    assert "- `` shop/`<b>@team|.py ``" in text and str(session.machine.home) not in text


def test_a_trailer_is_one_that_git_reads(green):
    line = green.machine.cli("receipt", "--trailer", cwd=green.root).stdout.strip()
    green.machine.sh(f"git commit -qam work --trailer '{line}'", green.root)
    read = green.machine.sh("git log -1 --format='%(trailers:key=Rashomon-Verdict,valueonly)'", green.root).stdout
    assert read.startswith("verified; pytest; files ")
