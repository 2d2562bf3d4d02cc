"""Which files make up each session."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from itertools import islice

from rashomon.host.settings import config_folder
from rashomon.host.tools import text
from rashomon.host.transcript import rows
from rashomon.host.transcript.lines import Tally, parse, read_lines

_SUFFIX, _AGENT = ".jsonl", "agent-"
_OPENING_LINES = 200


class Transcript:
    """A session's files, and what its first rows say of it. `agents` maps each subagent's file to its id."""

    def __init__(self, path: str, agents: dict[str, str] | None = None, session: str = "") -> None:
        self.path, self.agents = path, agent_files(path) if agents is None else agents
        self.folder, self.began, self.is_fork = "", 0, False
        named = []
        for line in islice(read_lines(path, Tally()), _OPENING_LINES):
            row = parse(line, Tally()) or {}
            named.append(rows.name(row, "sessionId"))
            self.folder, self.began = self.folder or text(row, "cwd"), self.began or rows.time_of(row)
            self.is_fork = self.is_fork or "forkedFrom" in row
            if self.folder and self.began and row.get("type") == "assistant":
                break
        stem = os.path.basename(path).removesuffix(_SUFFIX)
        # The client names a file after its session, but the first rows may be copies from another.
        by_client = stem in named or (len(stem) == 36 and stem.count("-") == 4)
        self.session = session or (stem if by_client else next(filter(None, reversed(named)), stem))
        self.is_fork = self.is_fork or any(other not in ("", self.session) for other in named)

    def size(self) -> int:
        return sum(_stat(path)[0] for path in (self.path, *self.agents))

    def written(self) -> float:
        """When it was last written to, in seconds of Unix time."""
        return max(_stat(path)[1] for path in (self.path, *self.agents))


def history_folder(environ: Mapping[str, str]) -> str:
    return os.path.join(config_folder(environ), "projects")


def agent_files(transcript: str) -> dict[str, str]:
    found = _files_under(transcript.removesuffix(_SUFFIX) + "/subagents")
    return {path: _agent_of(path) for path in found if _agent_of(path)}


def saved_output(transcript: str, path: str) -> str:
    """Where a long output that the client saved at `path` is now. No other file that a transcript names is opened."""
    return f"{transcript.removesuffix(_SUFFIX)}/tool-results/{os.path.basename(path)}"


def find_transcripts(paths: Iterable[str], since: float = 0) -> list[Transcript]:
    """The sessions in these files and folders, oldest first, and each before its forks.

    A session whose file was last written before `since`, in seconds of Unix time, is left out.
    """
    named = (file for path in paths for file in (_files_under(path) if os.path.isdir(path) else [path]))
    files = {os.path.realpath(file): file for file in named if _stat(file)[1] >= since}.values()
    found = [Transcript(file) for file in files if not _agent_of(file)]
    claimed = {os.path.realpath(path) for transcript in found for path in transcript.agents}
    by_session = {transcript.session: transcript for transcript in found}
    # Old versions keep a subagent's file beside its parent's, and a parent's file may be gone.
    for file in files:
        if _agent_of(file) and os.path.realpath(file) not in claimed:
            alone = Transcript(file, {})
            parent = by_session.setdefault(alone.session, alone)
            if parent is alone:
                found.append(alone)
            else:
                parent.agents[file] = _agent_of(file)
    return sorted(found, key=lambda transcript: (transcript.began, transcript.is_fork, transcript.written()))


def _files_under(folder: str) -> list[str]:
    return sorted(
        os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names if name.endswith(_SUFFIX)
    )


def _agent_of(path: str) -> str:
    name = os.path.basename(path)
    return name[len(_AGENT) :].removesuffix(_SUFFIX) if name.startswith(_AGENT) else ""


def _stat(path: str) -> tuple[int, float]:
    try:
        info = os.stat(path)
    except OSError:
        return 0, 0
    return info.st_size, info.st_mtime
