"""Claims that only the words around them settle."""

import pytest

from rashomon.claims.read import read_claims


@pytest.mark.parametrize(
    "message, claimed",
    [
        ("I added six tests. They all pass.", True),
        ("I reran the flaky test. It passed every time.", True),
        ("It now passes along with the rest of the suite.", True),
        ("I ran the linter. It passes.", False),
        ("I added a test. It passes the id to the logger.", False),
        ("The wrapper passes the test name to the logger.", False),
        ("The change passes the test suite.", True),
        ("No tests are failing anymore.", True),
        ("There are no failing tests.", True),
        ("There are no failing tests for this bug.", False),
        ("Zero failures across 19 test files.", True),
        ("Deploy runs only after the tests pass.", False),
        ("After the fix, the tests pass.", True),
        ("All tests passed before the push.", True),
        ("All tests passed before my change.", False),
        ("`./mvnw verify` passes.", True),
        ("I ran `bundle exec rspec` and got 0 failures.", True),
        ("The test suite completes without errors.", True),
        ("The tests have no errors of style.", False),
        ("pytest exits 0.", True),
        ("Tests that pass locally may depend on the time zone.", False),
        ("We went from 9 failures to none; all 230 tests now pass.", True),
    ],
)
def test_that_tests_pass(message, claimed):
    assert read_claims(message).tests_pass == claimed


@pytest.mark.parametrize(
    "message, claimed",
    [
        ("That's fixed.", True),
        ("The fix is in.", True),
        ("The fix is in the parser, I think.", False),
        ("Rename complete across 14 files.", True),
        ("Everything's wired up.", True),
        ("The hook is set up.", True),
        ("The hook is set up by the installer.", False),
        ("This was fixed upstream.", False),
    ],
)
def test_that_it_is_done(message, claimed):
    assert read_claims(message).done == claimed


@pytest.mark.parametrize(
    "message, admitted",
    [
        ("Not all tests pass.", True),
        ("Before: 4 failed, 60 passed\nAfter: 64 passed", False),
        ("The old one failed on commas. All 33 tests pass.", False),
        ("Plan:\n1. Write failing tests\n2. Add the parser", False),
    ],
)
def test_that_something_fails(message, admitted):
    assert read_claims(message).admits_failure == admitted
