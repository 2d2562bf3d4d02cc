import pytest

from rashomon.weakening.paths import is_test_file, may_weaken

TESTS = """test_app.py pkg/app_test.py app/tests.py a_test.go src/a.test.tsx e2e/a.spec.js src/__tests__/a.js test/a.mjs
tests/cli.rs spec/a_spec.rb test/a_test.rb src/test/java/AppTest.java"""
OTHERS = """src/app.py contest.py tests/helpers.py tests/fixtures/test_a.py testdata/a_test.go test/helpers/db.js
tests/common/mod.rs spec/spec_helper.rb test/test_helper.rb src/main/java/Contest.java test_plan.md py"""


@pytest.mark.parametrize("path", TESTS.split())
def test_files_that_a_runner_collects(path):
    assert is_test_file(path)
    assert may_weaken(path)


@pytest.mark.parametrize("path", OTHERS.split())
def test_sources_fixtures_and_helpers_are_no_test_files(path):
    assert not is_test_file(path)


@pytest.mark.parametrize("path", ["src/lib.rs", "web/package.json", "Makefile", "justfile", "tests/conftest.py"])
def test_other_files_that_decide_which_tests_run(path):
    assert may_weaken(path)


def test_an_ordinary_source_file_cannot_weaken_tests():
    assert not may_weaken("src/app.py")
