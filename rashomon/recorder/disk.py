"""The world of a live hook: the project's files, the transcript, and the store's other sessions."""

from __future__ import annotations

import os

from rashomon import clock, files
from rashomon.model import within
from rashomon.recorder.log import StoredLog
from rashomon.recorder.world import World, relative
from rashomon.store import holes, sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rashomon.host.recent import Recent
    from rashomon.model import Call, Record
    from rashomon.recorder.world import Place
    from rashomon.store.home import Store
    from rashomon.verdict.state import State
    from rashomon.worktree.view import View

_LARGEST_TEXT = 256 << 10
_LARGEST_HASHED = 32 << 20
# Of a longer output, this much of each end is read.
_OUTPUT_END = 1 << 20
# How many of the newest sessions are searched when a tree's index is lost.
_SEARCHED = 40


class Disk(World):
    has_disk = True

    def __init__(self, store: Store, switches: dict[str, Any], save: bool = True, budget: float = 0.3) -> None:
        """Without `save` nothing is written, and other sessions' journals are verified rather than believed."""
        super().__init__(switches)
        self.store, self.save, self.budget = store, save, budget
        self._others: dict[str, State] = {}
        self._recent: dict[str, Recent] = {}

    def roots(self, folder: str) -> tuple[str, str]:
        from rashomon.worktree.locate import find_tree

        tree = find_tree(folder, folder)
        return tree.project, tree.root

    def place(self, path: str, is_folder: bool = False) -> Place | None:
        from rashomon.worktree.locate import find_tree

        try:
            real = os.path.realpath(path)
            tree = find_tree(real if is_folder else os.path.dirname(real), self.context["folder"])
        except (OSError, ValueError):
            return None
        home = self.context["tree"]
        linked_from_inside = tree.root != tree.project and within(tree.project, home)
        if tree.project == self.context["project"] or linked_from_inside:
            return relative(tree.root, real)
        return relative(home, real) if within(real, home) else None

    def is_ignored(self, place: Place) -> bool:
        from rashomon.worktree.ignore import is_ignored
        from rashomon.worktree.locate import find_tree

        return is_ignored(find_tree(place[0], place[0]), place[1])

    def exists(self, place: Place) -> bool | None:
        return os.path.lexists("/".join(place))

    def package(self, place: Place) -> str | None:
        from rashomon.worktree.packages import package_of

        return package_of(*place)

    def file_digest(self, path: str) -> str:
        from rashomon.digests import sha256

        data = files.read(path, _LARGEST_HASHED + 1)
        return "" if data is None or len(data) > _LARGEST_HASHED else sha256(data)

    def text_of(self, path: str) -> str | None:
        data = files.read(path, _LARGEST_TEXT + 1)
        return None if data is None or len(data) > _LARGEST_TEXT else data.decode("utf-8", "replace")

    def whole_output(self, path: str) -> tuple[str, bool] | None:
        return read_output(path)

    def look(self, root: str, mark: str | None, since_ms: int) -> View | None:
        from rashomon.store import trees
        from rashomon.worktree.locate import find_tree
        from rashomon.worktree.scan import look

        if not os.path.isdir(root):
            return None
        if self.save and self._name() not in (trees.read(self.store, root) or {}).get("active", ()):
            trees.join(self.store, root, self._name(), self._sessions_in(root))
        cache, skip = trees.path_of(self.store, root, "files"), os.path.realpath(self.store.root)
        return look(find_tree(root, root), cache, mark, since_ms * 10**6, self.taught, skip, self.budget, self.save)

    def others(self, root: str) -> list[State]:
        return [self._state(name) for name in self._sessions_in(root) if name != self._name()]

    def lost_until(self, roots: list[str]) -> int:
        now = clock.now_ms()
        times = [now if self.switches.get("paused") else self.switches.get("resumed_at", 0)]
        for name in {name for root in roots for name in self._sessions_in(root)} - {self._name()}:
            times += [self._state(name).lost_until, holes.marked_at(self.store, name, os.environ)]
        # A time to come is from before the clock stepped back, and would void each new pass too.
        return max((at for at in times if at <= now), default=0)

    def clock(self, root: str, at: int) -> int:
        from rashomon.store import trees

        return trees.join(self.store, root, self._name(), self._sessions_in(root), at)

    def recall(self, call: Record) -> Call | None:
        return self._transcript(call).call(call["id"])

    def ending(self, call: Record) -> tuple[str, int]:
        return self._transcript(call).ending(call["id"])

    def _name(self) -> str:
        return sessions.name_of(self.context["session"])

    def _sessions_in(self, root: str) -> list[str]:
        from rashomon.store import trees

        index = trees.read(self.store, root)
        if index:
            return list(dict.fromkeys(index["checked"] + index["active"]))
        newest = [name for name in sessions.newest_first(self.store)[:_SEARCHED] if name != self._name()]
        return [name for name in newest if any(run["tree"] == root for run in self._state(name).runs)]

    def _state(self, name: str) -> State:
        if name not in self._others:
            self._others[name] = StoredLog(self.store, name, verify=not self.save).state
        return self._others[name]

    def _transcript(self, call: Record) -> Recent:
        from rashomon.host.recent import Recent, agent_transcript

        path = agent_transcript(self.context["transcript"], call.get("agent", ""))
        if path not in self._recent:
            self._recent[path] = Recent(path)
        return self._recent[path]


def read_output(path: str) -> tuple[str, bool] | None:
    data = files.read(path, 2 * _OUTPUT_END + 1)
    if data is None:
        return None
    cut = len(data) > 2 * _OUTPUT_END
    if cut:
        data = data[:_OUTPUT_END] + b"\n" + (files.read(path, _OUTPUT_END, -_OUTPUT_END) or b"")
    return data.decode("utf-8", "replace"), cut
