"""Writing transcripts row by row, laid out as the client does."""

import datetime
import itertools
import json

_numbers = itertools.count(1)
_clock = itertools.count(1_790_000_000)
USAGE = {"input_tokens": 1000, "output_tokens": 100}


class Rows:
    """With `old`, rows have no prompt id and no stop reason."""

    def __init__(self, path, old=False, agent=None, session=None):
        self.path, self.old, self.agent, self.session = path, old, agent, session or path.stem
        self.rows, self.turn, self.cwd = [], None, "/home/ada/shop"

    def add(self, kind, **fields):
        now = datetime.datetime.fromtimestamp(next(_clock), datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        row = {"parentUuid": None, "isSidechain": bool(self.agent), "type": kind, **fields}
        row.update(uuid=f"row-{next(_numbers)}", timestamp=now, cwd=self.cwd, sessionId=self.session)
        self.rows.append(row)
        return row

    def user(self, content, **fields):
        turn = {"promptId": self.turn} if self.turn and not self.old else {}
        return self.add("user", **turn, message={"role": "user", "content": content}, **fields)

    def prompt(self, text="fix the total", **fields):
        self.turn = f"prompt-{next(_numbers)}"
        row = self.user(text, **fields)
        return row["uuid"] if self.old else self.turn

    def assistant(self, blocks, reason, model="claude-sonnet-4-6", id=None, usage=USAGE, **fields):
        message = {"model": model, "id": id or f"msg_{next(_numbers)}", "role": "assistant", "content": blocks}
        message.update(stop_reason=None if self.old else reason, usage=usage)
        return self.add("assistant", message=message, **fields)

    def say(self, text="Done.", **fields):
        return self.assistant([{"type": "text", "text": text}], "end_turn", **fields)

    def call(self, tool, **given):
        id = f"toolu_{next(_numbers)}"
        self.assistant([{"type": "tool_use", "id": id, "name": tool, "input": given}], "tool_use")
        return id

    def result(self, id, text="ok", error=False, **fields):
        return self.user([{"tool_use_id": id, "type": "tool_result", "content": text, "is_error": error}], **fields)

    def begin_edit(self, name="cart.py"):
        return self.call("Edit", file_path=f"{self.cwd}/{name}", old_string="a", new_string="b")

    def edit(self, name="cart.py"):
        self.result(self.begin_edit(name))

    def bash(self, command, output="", exit=0):
        self.result(self.call("Bash", command=command), f"Exit code {exit}\n{output}" if exit else output, bool(exit))

    def subagent(self, agent="a1"):
        path = self.path.with_suffix("") / f"subagents/agent-{agent}.jsonl"
        return Rows(path, self.old, agent, self.session)

    def lines(self):
        return [json.dumps(row, separators=(",", ":")).encode() + b"\n" for row in self.rows]

    def save(self, lines=None):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"".join(self.lines() if lines is None else lines))
        return str(self.path)
