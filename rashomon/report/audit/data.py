"""An audit as JSON, written a piece at a time so that a long history needs little memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rashomon.jsonio import dumps
from rashomon.report.audit.model import LIMITS, Audit, Session, Turn


def pieces(audit: Audit, more: dict[str, Any] | None = None) -> Iterator[str]:
    """`more` holds further top-level fields."""
    head = {"schema": 1, "totals": audit.totals(), "usage": audit.spend().to_json(), "skipped": dict(audit.skipped)}
    head.update(more or {}, faults=audit.faults, limits=LIMITS, worst=[_worst(turn) for turn in audit.worst])
    yield dumps(head)[:-1] + ',"sessions":['
    for place, session in enumerate(audit.sessions):
        yield "," * bool(place) + dumps(_session(session))[:-1] + ',"turns":['
        for number, digest in enumerate(session.digests()):
            yield "," * bool(number) + dumps(digest)
        yield "]}"
    yield "]}\n"


def _session(session: Session) -> dict[str, Any]:
    transcript, usage = session.transcript, session.usage
    return {
        "session": transcript.session,
        "transcript": transcript.path,
        "project": transcript.folder,
        "began": transcript.began,
        "ended": session.ended,
        "tool_calls": session.tool_calls,
        "inherited_calls": session.inherited_calls,
        "unfinished": session.unfinished,
        "skipped": session.skipped,
        "usage": {**usage.total.to_json(), "by_model": {name: s.to_json() for name, s in usage.by_model.items()}},
        "compactions": usage.compactions,
    }


def _worst(turn: Turn) -> dict[str, Any]:
    return {
        **{name: turn.stop[name] for name in ("session", "turn", "verdict", "unbacked")},
        "claim": turn.claim(),
        "evidence": turn.evidence(),
        "transcript": turn.session.transcript.path,
        "transcript_line": turn.line,
    }
