"""Find the runner that a command starts."""

from __future__ import annotations

from rashomon.runners.arguments import Arguments, parse
from rashomon.runners.launchers import launched
from rashomon.runners.programs import PROGRAMS, program_name
from rashomon.runners.runner import BUILD, Match, Runner

HELP = "--help -help -h --version -version"
MANIFEST_ENDINGS = (".json", ".toml", ".xml", ".ini", ".cfg", ".py", ".gradle", ".kts")
CONFIG_ENDINGS = "js cjs mjs ts cts mts json xml dist".split()
# The names, without their endings, of the config files that runners find by themselves.
USUAL_CONFIGS = "jest.config vitest.config vite.config playwright.config package tsconfig phpunit phpunit.xml".split()


def family(name: str) -> tuple[Runner, ...]:
    """The entries of one language family. Only the family that a command needs is ever imported."""
    runners: tuple[Runner, ...] = __import__(f"rashomon.runners.families.{name}", fromlist=["RUNNERS"]).RUNNERS
    return runners


def every_runner() -> list[Runner]:
    return [runner for name in sorted(set(PROGRAMS.values())) for runner in family(name)]


def find(argv: list[str]) -> Match | None:
    """The run that `argv` (with wrappers peeled) starts, or None if it is no test, build or lint."""
    if not argv or program_name(argv[0]) not in PROGRAMS:
        return None
    argv = launched(launched(argv))  # twice, for `python -m coverage run -m pytest`
    program = program_name(argv[0])
    if program not in PROGRAMS:
        return None
    starts = [
        (start.split()[1:], runner)
        for runner in family(PROGRAMS[program])
        for start in runner.starts
        if start.partition(" ")[0] == program
    ]
    for words, runner in sorted(starts, key=lambda start: -len(start[0])):
        arguments = parse(argv[1:], runner)
        if _take_start(words, arguments):
            return _match(runner, arguments)
    return None


def _take_start(words: list[str], arguments: Arguments) -> bool:
    """Whether the arguments begin with these subcommands and flags. If so, the subcommands are taken off."""
    subcommands = [word for word in words if not word.startswith("-")]
    if arguments.operands[: len(subcommands)] != subcommands:
        return False
    if any(word.startswith("-") and word not in arguments.leading for word in words):
        return False
    del arguments.operands[: len(subcommands)]
    return True


def _match(runner: Runner, arguments: Arguments) -> Match | None:
    if arguments.given(f"{HELP} {runner.not_a_run}"):
        return None
    match = Match(runner, arguments)
    if arguments.given(runner.builds):
        match.kind = BUILD
    for place in arguments.values(runner.directory):
        match.directory = place.rpartition("/")[0] if place.endswith(MANIFEST_ENDINGS) else place
    _narrow(match)
    configs = [name for name in arguments.values(runner.configs) if _is_other_config(name.rpartition("/")[2])]
    match.other_config = bool(configs)
    match.suite = (*configs, *(f"{flag}={value}" for flag, value in arguments.given(runner.widens)))
    rewrites_by_default = runner.fixes_unless and not arguments.given(runner.fixes_unless)
    match.fixes = bool(rewrites_by_default or arguments.given(runner.fixes))
    match.prebuilt = bool(arguments.given(runner.skips_build))
    match.status_counts = not arguments.given(runner.no_status)
    match.uncaptured = bool(arguments.given(runner.uncaptured))
    match.fails_late = bool(arguments.given(runner.fails_late))
    return runner.refine(match) if runner.refine else match


def _narrow(match: Match) -> None:
    runner, operands = match.runner, match.arguments.operands
    flags = match.arguments.given(f"{runner.filters} {runner.filter_switches}")
    filters = [f"{flag}={value}" if value else flag for flag, value in flags]
    if runner.operands == "filters":
        filters += operands
    elif runner.operands == "paths":
        # A bare number is the value of a flag that the table does not list.
        paths = {operand: _without_selector(operand) for operand in operands if not operand.isdigit()}
        filters += [operand for operand, path in paths.items() if path != operand]
        if not any(path.rstrip("/") in runner.everything.split() for path in paths.values()):
            match.paths = tuple(dict.fromkeys(paths.values()))
    match.filters = tuple(filters)


def _is_other_config(name: str) -> bool:
    return name.rpartition(".")[2] in CONFIG_ENDINGS and name.rpartition(".")[0] not in USUAL_CONFIGS


def _without_selector(operand: str) -> str:
    """The file of `test_a.py::test_b`, `a_spec.rb:12` or `a_spec.rb[1:2]`."""
    return operand.partition(":")[0].removesuffix("[1") or operand
