"""The words that name checks, and other word classes that several readers share."""

from __future__ import annotations


def table(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Stands for a span of code or a quotation.
CODE = "§"

TEST_NOUNS = table("test tests suite suites spec specs testsuite doctests xctests")
_NAMES = {
    "test": "pytest unittest tox nox jest vitest mocha playwright cypress rspec minitest phpunit junit xctest ctest "
    "nextest bats e2e gtest googletest catch2 pest xunit nunit exunit testng",
    "build": "build builds compile compilation xcodebuild",
    "lint": "lint lints linter linters linting golangci-lint eslint ruff flake8 pylint clippy rubocop staticcheck "
    "biome swiftlint shellcheck checkstyle ktlint vet pint phpcs detekt",
    "typecheck": "typecheck typechecks typechecking typechecker types mypy pyright tsc typescript sorbet phpstan psalm",
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()} | dict.fromkeys(TEST_NOUNS, "test")
_LAUNCHERS = table(
    "npm pnpm yarn bun bunx npx deno node go cargo make just task mise uv poetry python python3 bundle rake rails "
    "docker mvn ./mvnw gradle ./gradlew swift dotnet mix bazel turbo nx xcodebuild php composer sbt flutter dart"
)

BE = table("is are was were be been am")
NEGATORS = table("not no never none nothing neither nor without no-longer zero 0 unable")
ADVERBS = table("all both now still also again fully successfully already just currently finally actually indeed")
PUNCTUATION = table(", ; : ( ) | — ✓ ✗")


def kind_of_command(words: list[str]) -> str:
    """A word for the kind of check that a quoted command runs, short enough to take its place."""
    words = [word for word in words[words.index("&&") + 1 if "&&" in words else 0 :] if "=" not in word]
    if not words or words == ["types"]:
        return ""
    if words[0].endswith(".sh") and "test" in words[0]:
        return "test"
    words[0] = words[0].rpartition("bin/")[2]
    if words[0].strip("./w") in ("mvn", "gradle") and words[-1] in ("verify", "check"):
        return "test"
    # After a launcher the last name is the most exact: `gradle build test`.
    for word in reversed(words[1:6]) if words[0] in _LAUNCHERS else words[:1]:
        kind = KINDS.get(word.partition(":")[0] if words[0] in _LAUNCHERS else word)
        if kind:
            return "tsc" if kind == "typecheck" else kind
    return ""


def number(word: str) -> int | None:
    return int(word) if len(word) < 10 and word.isascii() and word.isdigit() else None


def fraction(word: str) -> tuple[int, int] | None:
    left, _, right = word.partition("/")
    part, whole = number(left), number(right)
    return None if part is None or whole is None else (part, whole)


def word_at(words: list[str], at: int) -> str:
    return words[at] if 0 <= at < len(words) else ""
