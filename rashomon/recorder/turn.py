"""The end of a turn: gather what its verdict rests on, judge it, and record that."""

from __future__ import annotations

from rashomon import model
from rashomon.claims.read import read_claims
from rashomon.recorder import boundaries, changes
from rashomon.verdict.judge import judge
from rashomon.verdict.picture import Picture

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.model import Event, Record, Run
    from rashomon.recorder.witness import Witness
    from rashomon.recorder.world import World

_CLAIM_FACTS = (
    *("done", "tests_pass", "admits_failure", "build_passes", "lint_passes", "types_pass", "counts", "discloses"),
)
_MOST_SENTENCES = 8
_MOST_PACKAGE_LOOKUPS = 200


def gather(witness: Witness, event: Event) -> Picture:
    """Between this and `close`, steering may add what a spec requires."""
    state, world = witness.state, witness.world
    witness.reading, witness.declared, witness.changes = None, {}, []
    boundaries.settle(witness, event, "")
    unchecked = changes.look_around(witness, event)
    turn, home = event.turn or state.turn or "turn-0", witness.tree_of(event)
    trees = list(dict.fromkeys([home, *state.turn_work(turn).trees]))
    fingerprints = {tree: state.trees.get(tree, {}).get("fingerprint", "") for tree in trees}
    others = [run for tree in trees for other in world.others(tree) for run in other.runs if run["tree"] == tree]
    picture = Picture(state, turn, home, fingerprints, others, world.lost_until(trees))
    claims = world.derive(read_claims, event.text)
    picture.claims = {name: getattr(claims, name) for name in _CLAIM_FACTS}
    picture.claims["sentences"] = [witness.keyed(text) for _, text in claims.sentences[:_MOST_SENTENCES]]
    blind = any(run["fresh"] and not run.get("fingerprint") for run in picture.select("pass"))
    picture.unchecked = any(tree in picture.trees for tree in unchecked) or (blind and home in state.trees)
    complete(picture, world)
    return picture


def complete(picture: Picture, world: World) -> None:
    """Add what only the files tell: packages, weakened tests, and failures whose test files are gone."""
    deleted = {tree: picture.work.deleted(tree) for tree in picture.edited}
    picture.standing = [run for run in picture.standing if not _is_moot(run, world, deleted.get(run["tree"], []))]
    packages: dict[tuple[str, str], str | None] = {}
    for tree, paths in picture.edited.items():
        for path in paths:
            folder = (tree, path.rpartition("/")[0])
            if folder not in packages and len(packages) < _MOST_PACKAGE_LOOKUPS:
                packages[folder] = world.package(folder)
            package = packages.get(folder)
            if package is not None:
                picture.packages[tree, path] = package
        picture.weakened += _weakened(picture, tree, deleted[tree])


def close(witness: Witness, event: Event, picture: Picture) -> Record:
    """The `stop` record. A Stop that only repeats the last one is not recorded again."""
    state = witness.state
    record = {"type": model.STOP, "at": event.at, "session": event.session, **judge(picture)}
    record.update(sentences=picture.claims["sentences"], tree=picture.trees[0], began=picture.work.at or event.at)
    record["fingerprint"] = picture.fingerprints.get(picture.trees[0], "")
    if event.aborted:
        record["aborted"] = True
    if state.work.since == state.count and {**state.last_stop, "at": event.at} == record:
        return state.last_stop
    witness.log.append(record)
    return record


def _is_moot(run: Run, world: World, deleted: list[str]) -> bool:
    if run["outcome"] != "fail" or run["fresh"]:
        return False
    paths = run.get("files") or run.get("paths", [])
    return bool(paths) and all(path in deleted or world.exists((run["tree"], path)) is False for path in paths)


def _weakened(picture: Picture, tree: str, deleted: list[str]) -> list[tuple[str, str]]:
    edited = set(picture.edited[tree])
    edits = [(path, facts) for root, path, facts in picture.work.test_edits if root == tree and path in edited]
    if not edits and not deleted:
        return []
    from rashomon.recorder.deletions import deleted_tests
    from rashomon.verdict.weakened import weakenings

    created = {path for path, facts in edits if facts.get("created")}
    return weakenings(edits, [path for path in deleted_tests(picture.work, tree) if path not in created])
