import json

from tests.harness import FAILED, PASSED


def test_the_line_follows_a_session(installed):
    session = installed.session()

    def line():
        done = installed.cli("statusline", stdin=json.dumps({"session_id": session.id}))
        assert done.returncode == 0
        return done.stdout.removeprefix("rashomon: ").strip()

    assert line() == "no edits yet"
    session.edit()
    assert line() == "1 file edited, no check since"
    session.bash("pytest", FAILED, exit=1)
    assert line() == "1 file edited, pytest failed"
    session.stop()
    assert line() == "pytest failed"
    session.prompt("fix it")
    session.edit()
    session.bash("pytest", PASSED)
    session.stop()
    session.prompt("thanks")
    session.stop("Welcome.")
    assert line() == "verified"
    session.outside("echo 'A = 1' >> shop/tax.py")
    assert line() == "not verified - files changed since the pass"


def test_bad_input_and_no_store_still_give_one_line(machine, pyz):
    machine.pyz = pyz
    assert machine.cli("statusline", stdin="{").stdout == "rashomon: not watching\n"
    assert machine.watch(pyz).cli("statusline", stdin="{").stdout == "rashomon: no record\n"
