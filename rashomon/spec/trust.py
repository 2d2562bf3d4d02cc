"""Which digest of a spec the person has trusted. The file holds a MAC, so one from elsewhere trusts nothing."""

from __future__ import annotations

from rashomon import files, jsonio
from rashomon.errors import RashomonError
from rashomon.store.home import place_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.store.home import Store


def trusted_digest(store: Store, project: str, base: str) -> str:
    """`base` is the spec's folder from its work tree's root, so that linked worktrees share the trust."""
    data = files.read(_path(store, project, base), 1024)
    try:
        digest = str(jsonio.loads(data)["digest"]) if data else ""
        return digest if digest and store.is_private() and data == _line(store, project, base, digest) else ""
    except (ValueError, KeyError, TypeError, RashomonError):
        return ""


def grant(store: Store, project: str, base: str, digest: str) -> None:
    files.replace(_path(store, project, base), _line(store, project, base, digest))


def revoke(store: Store, project: str, base: str) -> None:
    files.remove(_path(store, project, base))


def _path(store: Store, project: str, base: str) -> str:
    return store.path("projects", f"{place_name(project)}.trust-{place_name(base)[:8]}.jsonl")


def _line(store: Store, project: str, base: str, digest: str) -> bytes:
    mac = store.keyed("\0".join(("trust", project, base, digest)), 32)
    return jsonio.dumps({"digest": digest, "mac": mac}).encode() + b"\n"
