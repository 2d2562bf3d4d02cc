"""Where redirects send a command's output, and the files that they write."""

from __future__ import annotations

from rashomon.shell.scope import Scope
from rashomon.shell.step import LOST, Step, locate, name_files
from rashomon.shell.syntax import Node


def follow_redirects(node: Node, scope: Scope, step: Step) -> None:
    for redirect in node.redirects:
        target, operator = scope.value(redirect.target), redirect.operator
        if operator.startswith("<<"):
            step.stdin = target
        step.appends |= operator.endswith(">>")
        if operator[0] == "<":
            continue
        streams = {"1": step.stdout, "2": step.stderr, "-": LOST} if operator == ">&" else {}
        sink = {**streams, "/dev/stdout": step.stdout, "/dev/stderr": step.stderr}.get(target)
        if sink is None:
            is_file = not (streams and target.isdigit()) and not redirect.target.raw.startswith(">(")
            name_files(step, [target] if is_file and not step.elsewhere else [])
            sink = (is_file and (locate(scope.cwd, target) or target)) or LOST
        both = operator[0] == "&" or (operator == ">&" and not redirect.descriptor and not target.isdigit())
        if redirect.descriptor in ("", "1"):
            step.stdout = sink
        if both or redirect.descriptor == "2":
            step.stderr = sink
