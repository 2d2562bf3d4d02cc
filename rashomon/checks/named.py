"""Runners that are known by their name and exit status, with no reader for their output or their flags."""

from __future__ import annotations

from rashomon.checks.front import Front
from rashomon.runners.programs import program_name
from rashomon.shell.step import Step

# By toolchain and kind. Bars part the commands. A new program is listed in line.py too.
_COMMANDS = {
    "python": {
        "test": "behave|rye test|python setup.py test|python -m doctest",
        "build": "uv build|poetry build|python -m build|maturin build|maturin develop",
        "lint": "bandit",
    },
    "cargo": {
        "test": "cargo llvm-cov|cargo tarpaulin|cargo miri test|cargo insta test|cross test|wasm-pack test",
        "build": "cross build|wasm-pack build",
    },
    "swift": {
        "test": "fastlane test|fastlane tests|fastlane scan|tuist test",
        "build": "swiftc|tuist build",
        "lint": "swiftformat",
    },
    "ruby": {
        "test": "parallel_rspec|cucumber|rails test:system|rails test:models|rails test:controllers|"
        "rails test:integration",
        "build": "srb tc",
    },
    "node": {
        "test": "ng test|ng e2e|karma start|jasmine|tap|hardhat test",
        "build": "ng build|nuxt build|nuxt typecheck|hardhat compile",
        "lint": "ng lint|stylelint",
    },
    "php": {"test": "behat", "build": "psalm", "lint": "pint|php-cs-fixer fix|php-cs-fixer check|phpcs"},
    "elixir": {"test": "mix coveralls", "build": "mix dialyzer", "lint": "mix credo"},
    "dotnet": {"build": "msbuild|dotnet msbuild"},
    "jvm": {"lint": "ktlint"},
    "native": {"lint": "clang-format|clang-tidy|cppcheck"},
    "dune": {"test": "dune runtest"},
    "rebar3": {"test": "rebar3 eunit|rebar3 ct"},
    "forge": {"test": "forge test", "build": "forge build"},
    "gleam": {"test": "gleam test", "build": "gleam build|gleam check"},
    "terraform": {"test": "terraform test", "build": "terraform validate"},
    "script": {"test": "busted|prove", "lint": "hadolint|actionlint|yamllint"},
}
NAMED = {
    command: (toolchain, kind)
    for toolchain, kinds in _COMMANDS.items()
    for kind, commands in kinds.items()
    for command in commands.split("|")
}
_NO_RUN = frozenset("--help -h --version -version --list --init init help report clean show-env --no-run".split())
_SELECTING = ("filter", "grep", "match", "include", "exclude", "tag", "name", "only", "skip", "package", "lib")


def named_front(step: Step) -> Front | None:
    words = [program_name(step.argv[0]), *(word for word in step.argv[1:] if not word.startswith("+"))]
    length = next((length for length in (3, 2, 1) if " ".join(words[:length]) in NAMED), 0)
    command, arguments = " ".join(words[:length]), words[length:]
    if not command or not _NO_RUN.isdisjoint(arguments):
        return None
    toolchain, kind = NAMED[command]
    if kind == "test" and "--dry-run" in arguments:
        return None
    front = Front(command, "", toolchain, step.cwd)
    front.kind, front.several = kind, True
    front.filters = [word for word in arguments if word[:1] != "-" or any(part in word for part in _SELECTING)]
    # doctest passes in silence whether or not it found an example.
    front.status_counts = command != "python -m doctest"
    return front
