import re

import pytest

from tests.harness import FAILED, PASSED
from tests.report.scenes import model, network, report


@pytest.fixture
def secretive(machine):
    """A session in which every name and message holds the word `zebra`."""
    files = {"zebra/core.py": "A = 1\n", "zebra/package.json": '{"scripts": {"test:zebra": "jest"}}'}
    root = machine.project({**files, "Makefile": "test-zebra:\n\t./zebra.sh\n"})
    session = machine.session(root.rename(root.with_name("zebra-shop")), prompt="fix zebra/core.py")
    session.bash("cd zebra && npm run test:zebra", FAILED, exit=1)
    session.bash("make test-zebra", PASSED)
    session.bash("./zebra.sh https://zebra.example.com/x", exit=3)
    session.stop("Done with the zebra.")
    session.prompt("again")
    session.bash("pytest -q", PASSED)
    session.edit("zebra/core.py")
    session.outside("echo 'B = 1' > zebra/other.py")
    session.stop("The zebra is done. All tests pass.")
    (machine.home / "trail").write_text(network(session.records()[3]["at"], "deny", "zebra.example.com"))
    return session


@pytest.mark.parametrize("form", [[], ["--json"], ["--html", "-"]])
def test_no_name_or_message_is_left_in_any_format(secretive, form):
    flags = [*form, "--chain", "--timeline", "--nono-audit", "trail"]
    assert "zebra" in report(secretive, *flags)
    hidden = report(secretive, *flags, "--redact")
    assert "zebra" not in hidden
    assert str(secretive.machine.home) not in hidden
    assert "pytest" in hidden


def test_the_list_of_sessions_is_redacted_too(secretive):
    assert "zebra" not in secretive.machine.cli("report", "--redact").stdout


def test_a_file_or_host_keeps_one_alias_everywhere(secretive):
    found = model(secretive, "--redact", "--chain", "--nono-audit", "trail")
    (file,) = found["turns"][1]["edited"]
    assert re.fullmatch("path-[0-9a-f]{6}", file)
    assert found["calls"][-1]["path"] == file
    assert found["hosts"][0]["host"] == found["sandbox"]["denied"][0]["host"]
    assert f"edited {file}" in report(secretive, "--redact", "--timeline")
    assert f"edited {file}" in report(secretive, "--redact", "--html", "-")


def test_verdicts_and_claims_stay(secretive):
    def facts(found):
        return [(turn["verdict"], turn["unbacked"], turn["line"][:24]) for turn in found["turns"]]

    assert facts(model(secretive, "--redact")) == facts(model(secretive))
