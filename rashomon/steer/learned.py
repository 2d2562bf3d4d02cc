"""When a learned gate is called for, and what meets it."""

from __future__ import annotations

from rashomon.model import within
from rashomon.steer import history
from rashomon.verdict.cautions import TOOLCHAINS
from rashomon.verdict.runs import scope_of, stands_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Run
    from rashomon.recorder.moment import Moment
    from rashomon.spec.load import Spec

# The toolchain that a file needs, by its name or else by its ending.
_NEEDS = {
    **TOOLCHAINS,
    **dict.fromkeys(("go.mod", "go.sum"), "go"),
    **dict.fromkeys(("Cargo.toml", "Cargo.lock"), "cargo"),
    **dict.fromkeys(("pyi", "pyproject.toml", "setup.cfg", "requirements.txt", "uv.lock", "poetry.lock"), "python"),
    **dict.fromkeys(("mts", "cts", "css", "scss", "package.json", "package-lock.json", "tsconfig.json"), "node"),
    **dict.fromkeys(("java", "kt", "kts", "scala", "gradle", "pom.xml"), "jvm"),
    **dict.fromkeys(("cs", "fs", "csproj"), "dotnet"),
    **dict.fromkeys(("c", "h", "cc", "cpp", "hpp", "CMakeLists.txt"), "native"),
    **dict.fromkeys(("ex", "exs"), "elixir"),
    **dict.fromkeys(("sh", "bats"), "shell"),
    **{ending: ending for ending in ("swift", "dart", "zig")},
}
# Each of these runs the project's tests through another runner of its toolchain.
_DRIVERS = ("tox", "nox")


def history_of(moment: Moment) -> list[Run]:
    if "history" not in moment.scratch:
        moment.scratch["history"] = history.read(moment.store, moment.project)
    return list(moment.scratch["history"])


def gates_of(moment: Moment, spec: Spec) -> list[Run]:
    return beside(spec, history.learned(history_of(moment), moment.event.at))


def beside(spec: Spec, learned: list[Run]) -> list[Run]:
    """What a trusted spec says of a runner in a folder has the last word."""
    if not spec.gates:
        return learned
    from rashomon.spec.gates import folder_of, line_of

    declared = {
        (runner or line_of(argv), folder_of(spec, gate)) for gate in spec.gates for argv, runner in gate["lines"]
    }
    return [g for g in learned if not {(g["runner"], g["dir"]), (g.get("label"), g["dir"])} & declared]


def is_own(moment: Moment, gate: Run, tree: str, path: str, others: list[Run]) -> bool:
    """Whether a file belongs to the gate: it is in the gate's package, and in its language."""
    package = history.package_of(gate)
    if not path or not within(path, package) or not _is_in_language(gate, path, others):
        return False
    folder = path.rpartition("/")[0]
    known = moment.scratch.setdefault("packages", {})
    if (tree, folder) not in known:
        known[tree, folder] = moment.witness.world.package((tree, folder))
    return known[tree, folder] in (None, package)


def _is_in_language(gate: Run, path: str, others: list[Run]) -> bool:
    name = path.rpartition("/")[2]
    needed, used = _NEEDS.get(name) or _NEEDS.get(name.rpartition(".")[2]), gate.get("toolchain")
    if needed and used in _NEEDS.values():
        return needed == used
    # Nothing tells whose it is, so it calls for tests only where one toolchain has them all.
    rivals = [other for other in others if other["dir"] == gate.get("dir", "") and other.get("toolchain") != used]
    return gate["kind"] == "test" and not rivals


def meets(run: Run, gate: Run) -> bool:
    """Whether a run is of the gate's check, in its package or over it. A selection of its tests has its own caution."""
    same_script = "label" in gate and (run.get("label"), run["kind"]) == (gate["label"], gate["kind"])
    driven = (run["runner"] in _DRIVERS) != (gate["runner"] in _DRIVERS) and run["kind"] == gate["kind"] == "test"
    related = same_script or stands_for(run, gate) or (driven and run.get("toolchain") == gate.get("toolchain"))
    reaches = history.package_of(run) == gate["dir"] or any(within(gate["dir"], path) for path in scope_of(run))
    return related and reaches


def is_gone(moment: Moment, gate: Run, tree: str) -> bool:
    """Whether the project has dropped the runner, or the script that started it."""
    return bool(gate.get("declared")) and moment.witness.world.has_disk and not history.is_declared(tree, gate)
