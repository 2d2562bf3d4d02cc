"""Some runners test what was built last. After a change to compiled source, their pass is of the old code."""

from __future__ import annotations

from rashomon.verdict.work import UNNAMED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Run

OLD_BUILD = "an old build"
_COMPILED = frozenset("c cc cpp cxx h hh hpp hxx inl cu m mm f90 cmake cs fs vb razor csproj fsproj swift".split())
_TOOLCHAINS = ("native", "dotnet", "swift")


def note_changes(unbuilt: list[str], tree: str, paths: list[str]) -> None:
    """`unbuilt` lists the work trees whose compiled source has changed since their last build."""
    if tree not in unbuilt and any(map(_is_compiled, paths)):
        unbuilt.append(tree)


def _is_compiled(path: str) -> bool:
    return path == UNNAMED or path.rpartition(".")[2] in _COMPILED or path.endswith("CMakeLists.txt")


def note_run(unbuilt: list[str], run: Run, began_unbuilt: bool) -> None:
    """`began_unbuilt`: it went to the background before the build that has ended since."""
    if run.get("prebuilt"):
        run["unbuilt"] = began_unbuilt or run["tree"] in unbuilt
        if run["unbuilt"] and run["outcome"] == "pass":
            run.update(outcome="hidden", source="", hidden_by=OLD_BUILD)
    elif run["tree"] in unbuilt and _has_built(run):
        unbuilt.remove(run["tree"])


def _has_built(run: Run) -> bool:
    """A build whose result is hidden counts: most go through a pipe, which still shows a compiler's error."""
    compiles = run.get("toolchain") in _TOOLCHAINS or (run["kind"] == "build" and run.get("by_name"))
    finished = run["outcome"] in ("pass", "hidden", "empty") or run.get("counts")
    return bool(compiles and finished) and run["kind"] != "lint" and "moved" not in run
