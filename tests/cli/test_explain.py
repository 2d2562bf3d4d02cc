import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def explain(tmp_path):
    def run(*arguments, stdin=b""):
        environment = {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-m", "rashomon", "explain", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, input=stdin, capture_output=True)
        assert not list(tmp_path.iterdir()), "explain stores nothing"
        return done.returncode, (done.stdout + done.stderr).decode()

    return run


def test_a_person_is_told_what_hides_the_status(explain):
    status, text = explain("rm a.py; pytest -k '\x1b[2J' | head")
    assert status == 0
    assert "pytest is a test" in text and "hidden by `| head`" in text and "removes a.py" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("arguments, words", [((), "--jsonl"), (("pytest 'a",), "quote is not closed")])
def test_bad_input_is_named(explain, arguments, words):
    status, text = explain(*arguments)
    assert status == 1 and words in text


def test_every_row_gets_an_answer(explain):
    rows = [
        b'\xef\xbb\xbf{"command": "sed -i s/a/b/ x && tsc && pytest | tail"}',
        b'{"command": "pytest > /tmp/log", "exit_code": 1, "output": ""}',
        b'{"message": "Done. All tests pass."}',
        *(b"", b"{", b"\xff", b"[]", b'{"command": 3}', b'{"command": "x", "exit_code": "0"}'),
    ]
    status, text = explain("--jsonl", stdin=b"\r\n".join(rows))
    answers = [json.loads(line) for line in text.splitlines()]
    assert status == 0
    assert answers[:3] == [
        {"check": "test", "masked": True, "writes": True},
        {"check": "test", "masked": False, "writes": False, "outcome": "fail"},
        {"done": True, "tests_pass": True, "admits_failure": False},
    ]
    assert [list(answer) for answer in answers[3:]] == [["error"]] * 5
