"""Whether a test command runs fewer tests than it did, or no longer fails when they do."""

from __future__ import annotations

_RUNNERS = frozenset("pytest unittest jest vitest mocha ava rspec tox nox ctest phpunit test --test nextest".split())
_NO_OPS = ("echo", "true", ":", "exit", "printf")
_FILTERS = frozenset(
    "-k -m -t -g -run -skip -short --grep --fgrep --filter --ignore --ignore-glob --deselect --exclude --skip --lib "
    "--testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --test-name-pattern --tests "
    "--onlyChanged --changed --lf --last-failed --collect-only --co --no-run --tag --example -Dtest -DskipTests".split()
)
_TAKE_A_VALUE = _FILTERS - {"-short", "--lib", "--lf", "--changed", "--onlyChanged"} | frozenset(
    "-c -r -n -p -o -W --config --require --import --loader --reporter --cov --cov-report --timeout -timeout -tags "
    "-count -coverprofile --features --env --environment --project --preload --junitxml --maxWorkers --tb > 2>".split()
)
_SUBCOMMANDS = ("run", "watch", "discover", "test")
_EVERYTHING = (".", "./...", "...", "test", "tests", "spec", "src")


class Call:
    __slots__ = ("filters", "runner", "targets")

    def __init__(self, runner: str, arguments: list[str]) -> None:
        self.runner = runner
        self.filters: set[str] = set()
        self.targets: set[str] = set()
        for previous, word, following in zip(["", *arguments], arguments, [*arguments[1:], ""]):
            if word.partition("=")[0] in _FILTERS:
                self.filters.add(f"{word} {following}" if word in _TAKE_A_VALUE else word)
            elif word[0] not in "-$>{" and ">" not in word and previous not in _TAKE_A_VALUE:
                is_path = "/" in word or "." in word or not previous.startswith("-")
                if is_path and word not in _SUBCOMMANDS and not word[0].isdigit():
                    self.targets.add(word.removeprefix("./").partition("*")[0].rstrip("./") or ".")


def is_narrowed(before: str, after: str) -> bool:
    old, new = runner_calls(before), runner_calls(after)
    if not old:
        return bool(after.strip()) and _does_nothing(after) and not _does_nothing(before)
    if not new:
        return _does_nothing(after) or set(map(tuple, _commands(after))) < set(map(tuple, _commands(before)))
    if _ignores_failure(after) and not _ignores_failure(before):
        return True
    if len(new) != len(old):
        # A step is lost when the others stay as they were. Anything else is a rewrite.
        kept = [(run.runner, run.targets) for run in old]
        return len(new) < len(old) and all((run.runner, run.targets) in kept for run in new)
    return any(_selects_less(was, now) for was, now in zip(old, new))


def _commands(script: str) -> list[list[str]]:
    for separator in ("&&", "||", ";", "|"):
        script = script.replace(separator, "\n")
    lines = (
        line.partition(" #")[0].replace("'", " ").replace('"', " ").strip().lstrip("@-") for line in script.split("\n")
    )
    return [words for line in lines if (words := line.split())]


def runner_calls(script: str) -> list[Call]:
    runs = []
    for words in _commands(script):
        for at, word in enumerate(words):
            name = word.rpartition("/")[2]
            is_runner = name in _RUNNERS and (name != "test" or at > 0) or name.startswith(("test:", "test-"))
            if is_runner and words[0] not in (*_NO_OPS, "cd", "rm", "mkdir"):
                runs.append(Call(name, words[at + 1 :]))
                break
    return runs


def _does_nothing(script: str) -> bool:
    return all(words[0] in _NO_OPS and words != ["exit", "1"] for words in _commands(script))


def _ignores_failure(script: str) -> bool:
    for line in script.split("\n"):
        tight = line.replace(" ", "")
        swallowed = tight.endswith(("||true", "||:", "||exit0", ";true", ";exit0")) or "||echo" in tight
        if (swallowed or line.lstrip("@").startswith("-")) and runner_calls(line):
            return True
    return False


def _selects_less(old: Call, new: Call) -> bool:
    if old.runner != new.runner:
        return new.runner.startswith(old.runner + ":")
    if new.filters - old.filters and len(new.filters) >= len(old.filters):
        return True
    if not new.targets or new.targets == old.targets:
        return False
    if not old.targets or "." in old.targets:
        return new.targets.isdisjoint(_EVERYTHING)
    return all(any(f"{target}/".startswith(f"{was}/") for was in old.targets) for target in new.targets)
