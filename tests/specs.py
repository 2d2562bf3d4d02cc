"""Projects with a spec, and sessions in them."""

import json
import re

from tests.harness import PASSED

SPEC = ".claude/rashomon/spec.json"
TASK = ".claude/rashomon/task/current.json"
UNIT = {"id": "unit", "kind": "test", "argv": ["pytest"]}
GO = {"go.mod": "module example.com/shop\n", "parse/lexer.go": "package parse\n"}
GO_PASSED = "ok  \texample.com/shop/parse\t0.01s"
WEB = {"package.json": '{"scripts": {"test": "vitest run"}}', "web/app.ts": "export const a = 1\n"}
VITEST_PASSED = " Test Files  1 passed (1)\n      Tests  2 passed (2)\n   Duration  1s"


def rule(kind, id="house-rule", **fields):
    return {"id": id, "kind": kind, "why": "the owners said so", "hard_control": "review", **fields}


def spec_text(rules=(), gates=(), **more):
    return json.dumps({"rashomon_spec": 1, "rules": list(rules), "gates": list(gates), **more}, indent=2)


def digest_start(printed):
    return re.search(r"sha256:(\w{8})", printed)[1]


def trust(machine, root):
    done = machine.cli("spec", "trust", cwd=root, answers=[digest_start])
    assert done.returncode == 0, done.stdout + done.stderr


def start(machine, rules=(), gates=(), files=None, trusted=True, env=None, git=False, **more):
    """A session that has had its prompt, with nothing told or shown so far."""
    root = machine.project({SPEC: spec_text(rules, gates, **more), **(files or {})}, git=git)
    if trusted:
        trust(machine, root)
    return quiet(machine, root, env)


def quiet(machine, root=None, env=None):
    session = machine.session(root or machine.project(git=False), prompt=None, env=env, start=False)
    session.prompt("make the total right")
    session.told.clear()
    session.shown.clear()
    return session


def practised(machine, *commands, files=None, git=False):
    """A session in a project where two earlier sessions ran these (command, output) pairs."""
    root = machine.project(files, git=git)
    for _ in range(2):
        earlier = quiet(machine, root)
        for command, output in commands or [("pytest", PASSED)]:
            earlier.bash(command, output)
    return quiet(machine, root)


def told(session):
    return "\n".join(session.told)


def shown(session):
    return "\n".join(session.shown)
