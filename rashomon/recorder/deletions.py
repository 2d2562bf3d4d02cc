"""Which test files a turn really took away, as against moved or left on another branch."""

from __future__ import annotations

from rashomon.weakening.paths import file_name, is_test_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.verdict.work import Work


def deleted_tests(work: Work, tree: str) -> list[str]:
    seen = work.seen.get(tree, {})
    arrived = {path: after for path, (before, after, _) in seen.items() if after and not before and is_test_file(path)}
    names = {file_name(path) for path in arrived}
    deleted = []
    for path in filter(is_test_file, work.deleted(tree)):
        before, _, call = seen.get(path, ("", "", ""))
        mover = work.movers.get(call)
        # A file that was moved and then edited has a new hash, so any test file that arrived may be it.
        moved = before in arrived.values() or file_name(path) in names or (mover == "mv" and arrived)
        if not moved and mover != "git":
            deleted.append(path)
    return deleted
