"""The gates of a first spec."""

from __future__ import annotations

from typing import Any

from rashomon.spec.manifests import Proposal

_NODE = "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.vue *.svelte *.css package.json tsconfig.json"
# Where two toolchains share a folder, these tell whose files are whose.
_FILES = {
    "go.mod": "*.go go.mod go.sum",
    "Cargo.toml": "*.rs Cargo.toml Cargo.lock",
    "package.json": _NODE,
    **dict.fromkeys(
        ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "setup.py", "requirements.txt", "manage.py"),
        "*.py pyproject.toml",
    ),
}


def gates_from(proposals: list[Proposal]) -> list[dict[str, Any]]:
    """Only tests are required, and each only for its own files, so that a first spec raises no false alarm."""
    tests = [proposal for proposal in proposals if proposal.kind == "test"]
    gates: list[dict[str, Any]] = []
    for proposal in proposals:
        id = _id(proposal, [gate["id"] for gate in gates])
        gate: dict[str, Any] = {"id": id, "kind": proposal.kind, "argv": proposal.command.split()}
        folder = proposal.dir + "/" if proposal.dir else ""
        if folder:
            gate["dir"] = proposal.dir
        files = _FILES.get(proposal.source.rpartition("/")[2], "").split()
        shares = any(other is not proposal and other.dir.startswith(proposal.dir) for other in tests)
        if proposal.kind != "test":
            gate["required"] = False
        elif shares and files:
            gate["applies_to"] = [f"{folder}**/{name}" for name in files]
        elif folder:
            gate["applies_to"] = [folder + "**"]
        gates.append(gate)
    return gates


def _id(proposal: Proposal, taken: list[str]) -> str:
    letters = "".join(char if char.isascii() and char.isalnum() else "-" for char in proposal.dir.lower())
    stem = f"{letters[:30]}-{proposal.kind}".strip("-")
    return next(id for n in range(1, len(taken) + 2) if (id := stem if n == 1 else f"{stem}-{n}") not in taken)
