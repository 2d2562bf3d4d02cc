"""Task runners whose tasks are known by name alone."""

from __future__ import annotations

from rashomon.checks.check import KINDS
from rashomon.checks.front import Front
from rashomon.checks.names import kind_of
from rashomon.shell.options import split_options
from rashomon.shell.step import Step, locate

# The words that may stand before a task ("" for none), the toolchain, and whether it fans out over packages.
TASK_RUNNERS = {
    "turbo": (("run", ""), "node", True),
    "nx": (("run", "run-many", "affected", ""), "node", True),
    "lerna": (("run",), "node", True),
    "moon": (("run",), "node", True),
    "bazel": (("",), "bazel", True),
    "bazelisk": (("",), "bazel", True),
    "mise": (("run", "r", ""), "mise", False),
    "task": (("",), "task", False),
    "poe": (("",), "python", False),
    "invoke": (("",), "python", False),
    "hatch": (("run", ""), "python", False),
    **dict.fromkeys(("pdm", "pixi", "pipenv", "rye", "devbox"), (("run",), "python", False)),
    **{tool: (("",), tool, True) for tool in ("sbt", "cabal", "stack", "lein", "dune", "meson", "rebar3")},
    "rake": (("",), "ruby", False),
    "composer": (("run", "run-script", ""), "php", False),
    "deno": (("task",), "deno", False),
    "node": (("--run",), "node", False),
}
_FOLDER = ("-C", "--cd", "-d", "--dir", "--cwd", "--working-dir")
_TASKS = ("-t", "--target", "--targets")
_SELECT = ("--filter", "-F", "-p", "--projects", "--scope", "--test_filter", "--test_tag_filters", "--exclude")
_VALUED = " ".join((*_FOLDER, *_TASKS, *_SELECT, "--concurrency --base --head --config"))
_NO_RUN = ("--help", "-h", "--dry", "--dry-run", "-n", "--list", "--list-all", "-l", "--summary", "--graph", "--watch")
_EVERYTHING = ("//...", "...", "//...:all", ":::")


def task_front(step: Step) -> Front | None:
    verbs, toolchain, several = TASK_RUNNERS[step.program]
    options, words = split_options(step.argv[1:], _VALUED)
    flags = [option for option, _ in options]
    verb = next((word for word in words[:1] + flags[:1] if word in verbs), "")
    words = words[1:] if words[:1] == [verb] else words
    if verb not in verbs or any(flag in _NO_RUN for flag in flags):
        return None
    if step.program == "sbt":
        words = _sbt_words(words)
    cwd, tasks = step.cwd, words[:1] if step.program != "turbo" else words[:]
    for option, value in options:
        cwd = locate(cwd, value) if option in _FOLDER else cwd
        tasks += value.split(",") + words if option in _TASKS and step.program == "nx" else []
    task = max(tasks, key=lambda name: ("", *KINDS).index(kind_of(name)), default="")
    if step.program == "composer" and task == "validate":
        return None
    tool = f"{step.program} {verb}".strip() + (" -t" if verb in ("run-many", "affected") else "")
    front = Front(tool, task, toolchain, cwd)
    front.several = several
    front.filters += [word for word in words if word not in tasks and word not in _EVERYTHING]
    front.filters += [f"{option}={value}" for option, value in options if option in (*_SELECT, "--affected")]
    front.filters += ["affected"] if verb == "affected" else []
    if toolchain == "bazel":
        front.rerun += " //..."
    return front


def _sbt_words(commands: list[str]) -> list[str]:
    """The strongest of sbt's commands, then what narrows it: `clean "testOnly *Cart"` gives `test testOnly *Cart`."""
    words = [word for word in " ".join(commands).replace(";", " ").split() if word != "clean"]
    if any(word.endswith(("testOnly", "testQuick")) for word in words):
        return ["test", *words]
    return ["test"] if "test" in words else words
