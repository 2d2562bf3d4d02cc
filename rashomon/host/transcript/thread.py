"""One agent's rows, turned into the events that its hooks would have seen."""

from __future__ import annotations

from rashomon import model
from rashomon.host import hooks, tools
from rashomon.host.recent import blocks_of, text_of
from rashomon.host.transcript import results, rows
from rashomon.host.transcript.census import Census
from rashomon.host.transcript.lines import Row
from rashomon.host.usage import response_of

_MOST_WAITING = 256
# The model went on after a response that ended so. Old versions often give no reason at all.
_GOES_ON = ("tool_use", "pause_turn")


class PastEvent(model.Event):
    line = 0  # of its row, in the file of its agent
    inherited = False  # a fork copied it from a session that was read before


class Thread:
    """Each method appends its events to `out`."""

    def __init__(self, session: str, agent: str, census: Census, out: list[PastEvent]) -> None:
        self.session, self.agent, self.census, self.out = session, agent, census, out
        self.turn = self.cwd = self.mode = self.version = ""
        self.at = self.line = 0
        # A batch's calls are all written before its first result, but each runs only when the one before has ended.
        self.waiting: dict[str, PastEvent] = {}
        self._response = ""
        # The Stop that the last response comes to, unless the rows after it say otherwise.
        self._closing: PastEvent | None = None
        self._surely_closing = self._working = self._stopped = False

    def event(self, kind: str) -> PastEvent:
        event = PastEvent(kind, self.session, self.at)
        event.turn, event.cwd, event.mode, event.version = self.turn, self.cwd, self.mode, self.version
        event.agent, event.line = self.agent, self.line
        return event

    def move_to(self, row: Row, line: int) -> None:
        self.at, self.line = max(self.at, rows.time_of(row)), line
        if row.get("cwd") != self.cwd:
            self.cwd = hooks.absolute_path(tools.text(row, "cwd")) or self.cwd
            self.version = rows.name(row, "version") or self.version

    def respond(self, row: Row) -> None:
        """An `assistant` row."""
        id, charges = response_of(row)
        self.census.ledger.add(self.turn, id, charges)
        message = row["message"]
        if id != self._response:
            self.close(only_if_sure=True)
            self._response = id
        if message.get("model") == rows.SYNTHETIC:
            if row.get("isApiErrorMessage") and not self.agent:
                self._close_with(row, "", sure=True).aborted = True
            return
        self._working = True
        uses = blocks_of(row, "tool_use")
        for block in uses:
            self._declare(row, block)
        reason = message.get("stop_reason")
        if uses or reason in _GOES_ON:
            self._closing = None
        elif (words := text_of(message)) or reason:
            self._close_with(row, words, sure=bool(reason))

    def hear(self, row: Row) -> None:
        """A `user` row."""
        blocks = blocks_of(row, "tool_result")
        if blocks:
            self.turn = rows.name(row, "promptId") or self.turn
            for block in blocks:
                self._end_call(row, block, len(blocks) == 1)
            return
        voice = rows.voice_of(row)
        self.close(only_if_sure=voice == rows.INTERRUPT)
        self._working = self._working and voice == rows.ASIDE
        if voice != rows.ASIDE:
            self._start_all()
        turn = rows.name(row, "promptId") if self.agent else rows.turn_of(row)
        self._stopped = self._stopped and turn in ("", self.turn) and voice == rows.ASIDE
        self.turn, self.mode = turn or self.turn, rows.name(row, "permissionMode") or self.mode
        if voice == rows.NOTIFICATION or (voice == rows.PROMPT and not self.agent):
            self.prompt(text_of(row["message"]))

    def prompt(self, words: str) -> None:
        event = self.event(model.PROMPT)
        hooks.read_prompt(event, words)
        self.out.append(event)

    def stop_fired(self, row: Row) -> None:
        """The host ran its Stop hooks, even if the model said nothing."""
        if self._working and not self._closing:
            self._close_with(row, "", sure=True)
        self.close()

    def close(self, only_if_sure: bool = False) -> None:
        closing, self._closing = self._closing, None
        if closing and (self._surely_closing or not only_if_sure):
            self._start_all()
            closing.again, self._stopped, self._working = self._stopped, True, False
            self.out.append(closing)

    def finish(self) -> None:
        self.close()
        self._start_all()

    def is_closing(self) -> bool:
        return self._surely_closing and self._closing is not None

    def _close_with(self, row: Row, words: str, sure: bool) -> PastEvent:
        earlier, closing = self._closing, self.event(model.AGENT_STOP if self.agent else model.STOP)
        closing.text = "\n".join(filter(None, (earlier and earlier.text, words)))
        closing.inherited = "uuid" in row and not self.census.history.add((rows.name(row, "uuid"), self.at))
        self._closing, self._surely_closing = closing, sure
        return closing

    def _declare(self, row: Row, block: Row) -> None:
        id, census = rows.name(block, "id"), self.census
        if not id or not census.own.add(id):
            return
        event = self.event(model.CALL)
        event.call = tools.read_call(id, rows.name(block, "name"), block.get("input"))
        event.inherited = not census.history.add((id, rows.name(row, "timestamp")))
        census.inherited_calls += event.inherited
        census.calls += not event.inherited
        if len(self.waiting) >= _MOST_WAITING:
            self._start_all()
        self.waiting[id] = event
        if len(self.waiting) == 1:
            self._start(id)

    def _end_call(self, row: Row, block: Row, alone: bool) -> None:
        id = rows.name(block, "tool_use_id")
        if id not in self.waiting:
            lost = results.lost_edit(id, row)
            if lost:
                self._declare(row, {"id": id, "name": lost.tool, "input": lost.input})
            if id not in self.waiting:
                return
        self._closing = None
        self._start(id)
        start, event = self.waiting.pop(id), self.event(model.RESULT)
        assert start.call is not None
        # A call of its own, since the first event may not have been read yet.
        call = event.call = tools.read_call(id, start.call.tool, start.call.input)
        results.read_result(call, row, block, alone)
        end = tools.read_task_end(call)
        event.task_ends, event.inherited = [end] if end else [], start.inherited
        self.out.append(event)
        for following in self.waiting:
            self._start(following, moved=True)
            break

    def _start(self, id: str, moved: bool = False) -> None:
        event = self.waiting[id]
        if not event.name:
            event.name = "PreToolUse"
            if moved:
                event.at, event.cwd = self.at, self.cwd
            self.out.append(event)

    def _start_all(self) -> None:
        """Calls that will have no result."""
        for id in self.waiting:
            self._start(id)
        self.waiting.clear()
