"""What the recorder may learn beyond an event. This one has no disk, as when a transcript is replayed."""

from __future__ import annotations

from rashomon.model import UNKNOWN, within
from rashomon.store import config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    from rashomon.model import Call, Record
    from rashomon.verdict.state import State
    from rashomon.worktree.view import View

    # A work tree's root, and a path from there.
    Place = tuple[str, str]
    T = TypeVar("T")

# Where hosts and people put linked worktrees inside a project.
_WORKTREE_FOLDERS = ("/.claude/worktrees/", "/.worktrees/")


class World:
    has_disk = False

    def __init__(self, switches: dict[str, Any]) -> None:
        self.switches = switches
        self.context: Record = {}  # the session's `session` record
        self.taught: dict[str, Any] = {}

    def roots(self, folder: str) -> tuple[str, str]:
        """The project and the work tree of a session that started in `folder`."""
        project, tree = _split_worktree(folder)
        return project or folder, tree or folder

    def enter(self, context: Record) -> None:
        self.context, self.taught = context, config.taught(self.switches, context["project"])

    def place(self, path: str, is_folder: bool = False) -> Place | None:
        """Where an absolute path lies in the project, or None when it is outside."""
        project = self.context["project"]
        if not within(path, project):
            return None
        root = _split_worktree(path)[1]
        return relative(root if len(root) > len(project) else project, path)

    def is_ignored(self, place: Place) -> bool:
        return False

    def exists(self, place: Place) -> bool | None:
        return None

    def package(self, place: Place) -> str | None:
        return None

    def file_digest(self, path: str) -> str:
        return ""

    def text_of(self, path: str) -> str | None:
        """None for a file that is missing or too large."""
        return None

    def whole_output(self, path: str) -> tuple[str, bool] | None:
        """The output that the host saved to a file, and whether part of it was left out."""
        return None

    def look(self, root: str, mark: str | None, since_ms: int) -> View | None:
        return None

    def others(self, root: str) -> list[State]:
        """The other sessions that have worked in a tree lately."""
        return []

    def lost_until(self, roots: list[str]) -> int:
        """The latest time at which a check in these trees may have gone unrecorded, beyond this session's own gaps."""
        return 0

    def clock(self, root: str, at: int) -> int:
        """The place of a check that begins at `at` among those of all the tree's sessions."""
        return at

    def derive(self, function: Callable[..., T], *inputs: Any) -> T:
        """Call a function whose result nobody changes, so that a replay may reuse it for equal inputs."""
        return function(*inputs)

    def recall(self, call: Record) -> Call | None:
        """A call with its text, which the record lacks."""
        return None

    def ending(self, call: Record) -> tuple[str, int]:
        """How and when a call ended that had no end event."""
        return UNKNOWN, 0


def relative(root: str, path: str) -> Place:
    return root, path[len(root.rstrip("/")) + 1 :]


def _split_worktree(path: str) -> tuple[str, str]:
    for folder in _WORKTREE_FOLDERS:
        project, found, rest = path.partition(folder)
        if found and rest:
            return project, project + folder + rest.partition("/")[0]
    return "", ""
