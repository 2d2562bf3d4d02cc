from tests.harness import FAILED, PASSED


def suggested(project):
    assert project.cli("learn", "suggest").returncode == 0
    return [row["text"] for row in project.lessons().values()]


def edit_in_turns(project, *turns):
    """One session, with the files that each of its turns edits."""
    session = project.session()
    for names in turns:
        for name in names:
            session.edit(f"shop/{name}.py")
        session.stop()
        session.prompt("go on")


def fail_then_pass(project, between):
    session = project.session()
    session.bash("pytest -q", FAILED, exit=1)
    between(session)
    session.bash("pytest -q", PASSED)
    session.stop()


def start_database(session):
    session.bash("ls")
    session.bash("docker compose up -d")


def test_files_edited_together_are_proposed_once_and_can_be_approved(project):
    edit_in_turns(project, ["cart", "tax"], ["cart", "tax"])
    edit_in_turns(project, ["tax", "cart"])
    text = "shop/cart.py and shop/tax.py are edited together (3 of the 3 turns that edited any of them, in 2 sessions)"
    assert suggested(project) == [text]
    edit_in_turns(project, ["tax", "cart"])
    assert "0 new lessons, 1 suggested before" in project.cli("learn", "suggest").stdout
    [(id, row)] = project.lessons().items()
    assert (row["tier"], row["evidence"]) == ("proposed", 3)
    assert project.confirm("approve", id).returncode == 0


def test_three_files_make_one_lesson(project):
    (project.root / "shop/fee.py").write_text("FEE = 1\n")
    for _ in range(3):
        edit_in_turns(project, ["cart", "fee", "tax"])
    [text] = suggested(project)
    assert text.startswith("shop/cart.py, shop/fee.py and shop/tax.py are edited together")


def test_files_that_are_also_edited_apart_are_not(project):
    edit_in_turns(project, ["cart", "tax"], ["cart", "tax"], ["cart"])
    edit_in_turns(project, ["cart", "tax"], ["tax"])
    assert suggested(project) == []


def test_one_session_is_not_enough_and_another_project_does_not_help(project):
    edit_in_turns(project, *[["cart", "tax"]] * 3)
    project.root = project.machine.project()
    edit_in_turns(project, *[["cart", "tax"]] * 3)
    assert suggested(project) == []


def test_a_check_that_fails_until_a_command_has_run(project):
    for _ in range(3):
        fail_then_pass(project, start_database)
    [text] = suggested(project)
    assert text.startswith("pytest failed until docker had run (3 of the 3 times")


def test_a_failure_that_an_edit_mended_shows_no_such_thing(project):
    for _ in range(3):
        fail_then_pass(project, lambda session: (session.edit(), start_database(session)))
    assert suggested(project) == []


def test_nor_does_a_flaky_check(project):
    for between in [start_database] * 3 + [lambda session: session.bash("ls")]:
        fail_then_pass(project, between)
    assert suggested(project) == []


def test_a_check_that_a_pipe_keeps_hiding(project):
    for _ in range(3):
        session = project.session()
        session.bash("pytest -q | head -1", "...")
        session.bash("go test ./... | tail -1", "ok  \tshop\t0.01s")
    session.bash("pytest -q", PASSED)
    [text] = suggested(project)
    assert text.startswith("pytest ") and "a pipe to head keeps hiding it (3 of its 4 runs, in 3 sessions)" in text
