#!/usr/bin/env python3
"""Time the installed hooks and the commands, whole process, against an empty zipapp under the same interpreter.

usage: tools/benchmark.py [PART ...]     (default: every part; run build/pyz first)

Each timed process is followed by one run of the empty zipapp, so that both see the same load. It exits 1 when a
figure is over its bar.
"""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from rashomon.store import config  # noqa: E402
from tests.harness import PASSED, PYTHON, Machine, Session  # noqa: E402

ROUNDS = int(os.environ.get("ROUNDS", "40"))
ORDINARY = tuple(f"{event} {tool}" for tool in ("Read", "Edit", "Bash") for event in ("before", "after"))
TURN = ("prompt", "before check", "after check", "Stop")
_EVENTS = {"PreToolUse": "before", "PostToolUse": "after", "UserPromptSubmit": "prompt"}
# Each figure with its bar.
Figures = Iterator[tuple[str, float, float]]


class Bench(Machine):
    """Times each hook while `times` is set."""

    times: dict[str, list[float]] | None = None
    label = ""

    def __init__(self, folder: str) -> None:
        super().__init__(folder)
        del self.env["RASHOMON_DEBUG"]
        self.watch(ROOT / "dist/rashomon.pyz")
        with zipfile.ZipFile(self.home / "empty.pyz", "w") as empty:
            empty.writestr("__main__.py", "")
        self.empty = ["/bin/sh", "-c", shlex.join([PYTHON, "-I", "-S", str(self.home / "empty.pyz")]) + " || true"]
        self.floor: list[float] = []

    def hook(self, event: str, data: bytes, env: dict[str, str]) -> str:
        if self.times is None:
            return str(super().hook(event, data, env))
        return self.timed(f"{_EVENTS.get(event, event)} {self.label}".strip(), self.hook_command(event), data, env)

    def timed(self, name: str, command: list[str], data: bytes, env: dict[str, str]) -> str:
        assert self.times is not None
        printed = []
        for times, argv in ((self.times.setdefault(name, []), command), (self.floor, self.empty)):
            began = time.perf_counter()
            printed.append(subprocess.run(argv, input=data, env=env, capture_output=True, check=True).stdout)
            times.append(time.perf_counter() - began)
        return printed[0].decode()

    @contextlib.contextmanager
    def untimed(self) -> Iterator[None]:
        """Hooks run in this process meanwhile, which fills a store quickly."""
        kept, self.pyz, self.times = (self.pyz, self.times), None, None
        yield
        self.pyz, self.times = kept

    def sized(self, files: int, more: dict[str, str] | None = None) -> Session:
        with self.untimed():
            return self.session(
                self.project({f"lib/p{n // 25}/m{n}.py": "A = 1\n" for n in range(files)} | (more or {}))
            )

    def rounds(self, *sessions: Session) -> list[dict[str, float]]:
        """Each hook's median in each session, over that of the empty zipapp. The sessions take turns."""
        times: list[dict[str, list[float]]] = [{} for _ in sessions]
        for _ in range(ROUNDS):
            for session, self.times in zip(sessions, times):
                self.play_turn(session)
        return [self.ratios(one) for one in times]

    def play_turn(self, session: Session) -> None:
        for self.label, act in (
            ("", lambda: session.prompt("make the total in shop/cart.py right")),
            ("Read", lambda: session.read("shop/cart.py")),
            ("Edit", session.edit),
            ("Bash", lambda: session.bash("git status --short | head -5", " M shop/cart.py")),
            ("check", lambda: session.bash("pytest -q 2>&1 | tail -3", PASSED)),
        ):
            act()
        self.label = ""
        said = session.send("Stop", last_assistant_message="Done. All tests pass.").get("systemMessage", "")
        assert said.startswith("rashomon: verified") or session.held, f"the hooks did not do their job: {said}"

    def ratios(self, times: dict[str, list[float]]) -> dict[str, float]:
        return {name: statistics.median(values) / statistics.median(self.floor) for name, values in times.items()}

    def fill(self, session: Session, calls: int) -> None:
        with self.untimed():
            for n in range(calls):
                if n % 5:
                    session.bash(f"ls lib/p{n}", "m.py")
                else:
                    session.write(f"shop/f{n % 200}.py", f"A = {n}\n")
                if n % 100 == 99:
                    session.bash("pytest -q", PASSED)
                    session.send("Stop", last_assistant_message="Done.")
                    session.prompt("go on")


def worst(ratios: dict[str, float], names: tuple[str, ...]) -> float:
    return max(ratios[name] for name in names)


def small(bench: Bench) -> Figures:
    (ratios,) = bench.rounds(bench.sized(1000))
    for name, ratio in ratios.items():
        yield f"{name}, 1,000 files", ratio, 3 if name in TURN else 1.3


def large(bench: Bench) -> Figures:
    yield "slowest prompt, check or Stop, 10,000 files", worst(bench.rounds(bench.sized(10_000))[0], TURN), 5


def long(bench: Bench) -> Figures:
    old, new = bench.sized(1000), bench.sized(1040)
    bench.fill(old, 5000)
    late, early = bench.rounds(old, new)
    yield "any hook after 5,000 calls, over the same at the start", max(late[name] / early[name] for name in late), 1.15


def spec(bench: Bench) -> Figures:
    kinds = (
        lambda n: {"kind": "protect_path", "paths": [f"lib/p{n}", f"**/*.gen{n}"]},
        lambda n: {"kind": "forbid_command", "command": {"argv": ["git", f"verb{n}"]}},
        lambda n: {"kind": "order", "then": {"argv": [f"ship{n}"]}, "after": {"argv": [f"plan{n}"]}},
        lambda n: {"kind": "forbid_code", "pattern": f"secret{n}\\w+", "paths": ["lib"]},
    )
    rules = [{"id": f"r{n}", "why": "a reason", "hard_control": "review", **kinds[n % 4](n)} for n in range(64)]
    gates = [{"id": f"g{n}", "kind": "test", "argv": [f"gate{n}"], "applies_to": [f"lib/p{n}"]} for n in range(32)]
    document = json.dumps({"rashomon_spec": 1, "rules": rules, "gates": gates})
    ruled, plain = bench.sized(1000, {".claude/rashomon/spec.json": document}), bench.sized(1000)
    answer = [lambda shown: shown.partition("sha256:")[2][:8]]
    assert bench.cli("spec", "trust", cwd=ruled.root, answers=answer).returncode == 0
    slow, quick = bench.rounds(ruled, plain)
    yield "ordinary call with 64 rules and 32 gates, over none", max(slow[n] / quick[n] for n in ORDINARY), 1.15


def modes(bench: Bench) -> Figures:
    session = bench.sized(1000)
    for words in (("guard", "on", "--rules", "done,spec,makoto"), ("dev-record", "setup")):
        assert bench.cli(*words, cwd=session.root, answers=["y"]).returncode == 0
    assert {"guard_user", "guard_projects"} & set(config.read(bench.store))
    yield "slowest ordinary call, guard and dev-record on", worst(bench.rounds(session)[0], ORDINARY), 2


def huge(bench: Bench) -> Figures:
    def slowest(name: str, session: Session, output: str = PASSED) -> tuple[str, float, float]:
        bench.times = {}
        for _ in range(3):
            session.prompt("go on")
            session.edit()
            session.refuse(session.begin("Bash", {"command": "rm -r lib"}))
            session.bash("pytest -q | cat", output)
            session.send("Stop", last_assistant_message="Done.")
            session.send("SessionStart", source="compact")
        session.send("SessionEnd")
        return f"slowest hook with {name}, in seconds", max(map(max, bench.times.values())), 1

    session = bench.sized(0)
    for _ in range(7000):
        session.row("assistant", [{"type": "text", "text": "words " * 1650}])
    yield slowest("a 70 MB transcript", session)
    yield slowest("a 10 MB output", bench.sized(0), "a line of output\n" * 600_000 + PASSED)
    yield slowest("200,000 files", bench.sized(200_000))


def memory(bench: Bench) -> Figures:
    session = bench.sized(1000)
    call = {"tool_name": "Bash", "tool_input": {"command": "git status"}, "tool_use_id": "weighed"}
    # A child's peak includes that of the process that forked it, so a small process starts the hook.
    scale = "import os, sys; os.spawnv(0, sys.argv[1], sys.argv[1:]); import resource; print(resource.getrusage(-1)[2])"
    command = [PYTHON, "-I", "-S", "-c", scale, *bench.hook_command("PreToolUse")]
    done = subprocess.run(command, input=session.payload("PreToolUse", **call), env=session.env, capture_output=True)
    yield (
        "peak memory of an ordinary call's hook, in MB",
        int(done.stdout) / (1e6 if sys.platform == "darwin" else 1e3),
        20,
    )


def commands(bench: Bench) -> Figures:
    def ratio(*words: str, data: bytes = b"", file: tuple[str, ...] = (str(bench.pyz),)) -> float:
        bench.times, bench.floor = {}, []
        for _ in range(ROUNDS // 2):
            bench.timed("", [PYTHON, *file, *words], data, bench.env)
        return bench.ratios(bench.times)[""]

    session = bench.sized(1000)
    bench.fill(session, 9900)
    yield "report on 10,000 calls", ratio("report", "--session", session.id), 20
    asked, copy = json.dumps({"session_id": session.id}).encode(), ("-I", "-S", bench.store.path("rashomon.pyz"))
    yield "statusline from the installed copy, 1,000 files", ratio("statusline", data=asked, file=copy), 3
    few = ratio("status")
    with bench.untimed():
        for _ in range(1000):
            bench.session(session.root, prompt=None)
    yield "status with 1,000 sessions, over one", ratio("status") / few, 1.15


PARTS = {part.__name__: part for part in (small, large, long, spec, modes, huge, memory, commands)}


def main(names: list[str]) -> int:
    if not set(names) <= set(PARTS) or not (ROOT / "dist/rashomon.pyz").exists():
        sys.exit(f"{__doc__}\nparts: {', '.join(PARTS)}")
    over = 0
    for name in names or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(folder)
            for what, figure, bar in PARTS[name](bench):
                over += figure > bar
                print(f"{what:58} {figure:6.2f}  (bar {bar}){' OVER' * (figure > bar)}", flush=True)
            if bench.floor:
                print(f"  the empty zipapp took {statistics.median(bench.floor) * 1000:.1f} ms")
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
