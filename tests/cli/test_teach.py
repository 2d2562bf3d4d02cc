import pytest

from tests.harness import IN_AGENT, PASSED


def teach(session, *words, **more):
    return session.machine.cli("teach", *words, cwd=session.root, **more)


@pytest.mark.parametrize("exit, verdict", [(0, "verified"), (1, "failed")])
def test_a_taught_command_is_a_test(session, exit, verdict):
    assert "`./bin/frob --all` is a test" in teach(session, "test", "time ./bin/frob --all").stdout
    session.edit()
    session.bash("CI=1 ./bin/frob --all", exit=exit)
    assert session.stop().verdict == verdict


def test_it_holds_for_one_project_and_until_it_is_undone(session):
    teach(session, "test", "frob", "--all")
    elsewhere = session.machine.session()
    elsewhere.bash("frob --all")
    assert elsewhere.stop().verdict == "none"
    assert "Nothing is taught" in teach(session, "undo", "frob --all").stdout
    session.bash("frob --all")
    assert session.stop().verdict == "none"


@pytest.mark.parametrize(
    "lesson, glob, edited, verdict",
    [("ignore", "./shop/tax.py", "shop/tax.py", "verified"), ("source", "*.md", "README.md", "unverified")],
)
def test_taught_paths(session, lesson, glob, edited, verdict):
    teach(session, lesson, glob)
    session.bash("pytest", PASSED)
    session.edit(edited)
    assert session.stop().verdict == verdict


@pytest.mark.parametrize("words", [("test",), ("test", "a && b"), ("undo", "never"), ("ignore", "../outside")])
def test_a_mistake_is_one_line(session, words):
    done = teach(session, *words)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1


def test_an_agent_cannot_teach(session):
    assert teach(session, "test", "true", env=IN_AGENT).returncode == 1
    assert "Nothing is taught" in teach(session).stdout
