"""Formatters, package managers and inline scripts: programs that change files without naming them all."""

from __future__ import annotations

from rashomon.shell.options import has_flag, split_options, without_global_options
from rashomon.shell.step import SCRATCH, Step, name_files

_CHECK_ONLY = "--check --diff --check-only --dry-run --lint --verify-no-changes --check-formatted --test --help"
_NO_PROJECT_CHANGE = "-check -g --global --frozen-lockfile --immutable"
# Commands that change files unless they are asked only to look. Bars part the subcommands of one program.
_CHANGE = {
    **dict.fromkeys("black isort rustfmt pyupgrade swiftformat stylua scalafmt csharpier pint phpcbf".split(), ""),
    **dict.fromkeys("patch unzip rename jscodeshift codemod 2to3 ed ex protoc".split(), ""),
    "ruff": "format",
    "cargo": "fmt|fix|add|remove|rm|update|upgrade|init|new|generate-lockfile|insta accept",
    "go": "fmt|fix|get|generate|mod tidy|mod edit|mod init|mod vendor|work",
    "npm": "install|i|add|uninstall|remove|rm|un|update|up|dedupe|audit fix|pkg set|init",
    "pnpm": "install|i|add|uninstall|remove|rm|update|up|dedupe|init",
    "yarn": "install|add|remove|upgrade|up|dedupe|init",
    "bun": "install|i|add|remove|rm|update|init",
    "deno": "fmt|add|remove|install",
    "uv": "add|remove|lock|init",
    "poetry": "add|remove|lock|update|init",
    "pdm": "add|remove|lock|update",
    "pipenv": "install|uninstall|lock|update",
    "bundle": "install|add|remove|update",
    "composer": "require|remove|update",
    "mix": "format|deps.get|deps.update|deps.unlock|ecto.gen.migration",
    "dotnet": "format|csharpier format|csharpier .|add|remove|new|ef migrations",
    "swift": "package update|package resolve|package init",
    "pod": "install|update",
    "dart": "format|pub add|pub remove|pub upgrade",
    "flutter": "pub add|pub remove|pub upgrade",
    "manage.py": "makemigrations|startapp",
    "alembic": "revision|init",
    "artisan": "make:controller|make:model|make:migration|make:test|make:request|make:job|make:command",
    "xcodegen": "generate",
    "prisma": "format|migrate dev",
    "rails": "generate|g|destroy|db:migrate",
    "mvn": "spotless:apply",
    "mvnw": "spotless:apply",
    "gradle": "spotlessApply|ktlintFormat",
    "gradlew": "spotlessApply|ktlintFormat",
    "php-cs-fixer": "fix",
    "terraform": "fmt",
    "zig": "fmt",
    "dprint": "fmt",
    "taplo": "fmt|format",
    "gh": "pr checkout",
}
# Commands that change files only with one of these flags.
_CHANGE_WITH = {
    **dict.fromkeys("gofmt gofumpt goimports shfmt prettier codespell".split(), "-w --write --write-changes"),
    **dict.fromkeys("clang-format autopep8 yapf autoflake swift-format google-java-format".split(), "-i --in-place"),
    **dict.fromkeys("eslint stylelint oxlint markdownlint ruff swiftlint golangci-lint standardrb".split(), "--fix"),
    **dict.fromkeys(("ast-grep", "sg"), "-U --update-all"),
    "biome": "--write --fix --apply --apply-unsafe",
    "rubocop": "-a -A --autocorrect --autocorrect-all --auto-correct",
    "ktlint": "-F --format",
    "tar": "-x --extract",
    "cargo": "--accept",
}
_LOOK = {
    "gh": "api|auth|issue|label|pr|release|repo view|repo list|run|search|workflow",
    "docker": "ps|images|logs|inspect|info|version|stats|compose ps|compose logs",
    "kubectl": "get|describe|logs|top|config",
    "go": "doc|env|list|version|mod why|mod graph|mod verify|mod download",
    "cargo": "tree|metadata|search",
    "pip": "list|show|freeze|check|install",
    "pip3": "list|show|freeze|check|install",
    "uv": "pip list|pip show|pip freeze|pip install|tree",
    "brew": "list|info|search",
    **dict.fromkeys(("npm", "pnpm", "yarn"), "ls|list|view|info|why|outdated|config get|ci"),
    "rashomon": "status|report|digest|explain|verify|version",
}
_INTERPRETERS = ("python", "node", "ruby", "perl", "php", "bun", "deno", "tsx")
_INLINE_FLAGS = "-c -e -E -p -r --eval eval"
_WRITING = (
    *(".write_text(", ".write_bytes(", "shutil.move(", "shutil.copy", "shutil.rmtree(", "os.remove(", "os.rename("),
    *("os.replace(", ".unlink(", "inplace=True", "writeFile", "appendFile", "unlinkSync(", "renameSync(", "rmSync("),
    *("copyFileSync(", "Bun.write(", "writeTextFile", "File.write", "FileUtils.", "file_put_contents("),
)
_WRITE_MODES = tuple(quote + mode + quote for quote in "'\"" for mode in ("w", "a", "wb", "ab", "w+", "r+", "wt", ">"))


def note_tool(step: Step) -> None:
    program, *words = without_global_options(step.argv)
    if program.startswith("python") and words[:1] == ["-m"] and words[1:]:
        program, *words = words[1:]
    elif words[:1] in (["manage.py"], ["artisan"]) and program.startswith(("python", "php")):
        program, *words = words
    if words in (["--version"], ["--help"]) or _has_verb(_LOOK, program, words) and words[:2] != ["pr", "checkout"]:
        step.effect = "reads"
    elif program in ("tar", "unzip") and ("-l" in words or any((word + "/").startswith(SCRATCH) for word in words[2:])):
        step.effect = "unknown"
    elif has_flag(words, _CHANGE_WITH.get(program, "")):
        step.effect = "changes"
    elif _has_verb(_CHANGE, program, words) and not has_flag(words, _CHECK_ONLY + " " + _NO_PROJECT_CHANGE):
        step.effect = "changes"
    elif program.rstrip("0123456789.") in _INTERPRETERS:
        _note_inline(step, program, words)


def _has_verb(table: dict[str, str], program: str, words: list[str]) -> bool:
    if program not in table:
        return False
    verbs = table[program].split("|")
    return verbs == [""] or " ".join(words[:1]) in verbs or " ".join(words[:2]) in verbs


def _note_inline(step: Step, program: str, words: list[str]) -> None:
    if program in ("perl", "ruby") and has_flag([word for word in words if word[:2] not in ("-I", "-M", "-r")], "-i"):
        options, operands = split_options(words, "-e -E")
        name_files(step, operands if any(option in ("-e", "-E") for option, _ in options) else operands[1:])
        return
    script = "\n".join([step.stdin, *words]) if step.stdin or has_flag(words, _INLINE_FLAGS) else ""
    for line in script.split("\n"):
        opens = "open" in line and any(mode in line for mode in _WRITE_MODES)
        if (opens or any(call in line for call in _WRITING)) and not any(folder in line for folder in SCRATCH):
            step.effect = "changes"
