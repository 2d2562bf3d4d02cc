#!/usr/bin/env python3
"""Scan a built file for any way to reach the network or to start a process.

usage: tools/scan.py [FILE]     (default: dist/rashomon.pyz)

It reads what ships, the bootstrap included. A module of the standard library counts as forbidden too if, under
this interpreter, importing it loads a forbidden one.
"""

from __future__ import annotations

import ast
import subprocess
import sys
import zipfile
from collections.abc import Iterator

MODULES = {
    *("socket", "ssl", "http", "urllib", "subprocess", "ctypes", "multiprocessing", "asyncio", "webbrowser"),
    *("_socket", "_ssl", "_posixsubprocess", "_ctypes", "pty"),
}
OS_MODULES = ("os", "posix")
OS_FUNCTIONS = ("system", "popen", "exec", "spawn", "posix_spawn", "fork", "*")
IMPORTERS = ("__import__", "import_module")
LIST_LOADED = """
import sys
for name in sys.argv[1:]:
    try:
        __import__(name)
    except ImportError:
        pass
print(*sys.modules)
"""


def _called_with(node: ast.AST, names: tuple[str, ...]) -> list[ast.expr]:
    """The arguments, when `node` calls a function of one of these names."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in names:
        return node.args
    return []


def _strings(nodes: list[ast.expr]) -> list[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def imports(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        names = _strings(_called_with(node, IMPORTERS)[:1])
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        yield from ((node.lineno, name) for name in names if name)


def process_calls(tree: ast.AST) -> Iterator[tuple[int, str]]:
    nodes = list(ast.walk(tree))
    aliases = {*OS_MODULES, *(node.asname for node in nodes if isinstance(node, ast.alias) and node.name in OS_MODULES)}

    def is_os(node: ast.expr) -> bool:
        by_call = set(_strings(_called_with(node, IMPORTERS))) & set(OS_MODULES)
        return bool(by_call) or getattr(node, "id", getattr(node, "attr", "")) in aliases - {None}

    for node in nodes:
        names, arguments = [], _called_with(node, ("getattr",))
        if isinstance(node, ast.Attribute) and is_os(node.value):
            names = [node.attr]
        elif isinstance(node, ast.ImportFrom) and node.module in OS_MODULES:
            names = [alias.name for alias in node.names]
        elif arguments and is_os(arguments[0]):
            names = _strings(arguments[1:2])
        yield from ((node.lineno, name) for name in names if name.startswith(OS_FUNCTIONS))


def forbidden_loaded_by(names: list[str]) -> set[str]:
    loaded = subprocess.check_output([sys.executable, "-I", "-S", "-c", LIST_LOADED, *names], text=True)
    return MODULES & set(loaded.split())


def scan(path: str) -> list[str]:
    findings, others = [], {}
    with zipfile.ZipFile(path) as built:
        for name in built.namelist():
            if name.endswith((".pyc", ".so", ".dylib", ".pth")):
                findings.append(f"{name}: not Python source, so it cannot be scanned")
            if not name.endswith(".py"):
                continue
            tree = ast.parse(built.read(name), name)
            findings += [f"{name}:{line}: uses os.{function}" for line, function in process_calls(tree)]
            for line, module in imports(tree):
                top = module.partition(".")[0]
                if top in MODULES:
                    findings.append(f"{name}:{line}: imports {top}")
                elif top != "rashomon":
                    others.setdefault(module, f"{name}:{line}")
    # One process clears them all. Only a failure needs one for each, to name the culprit.
    for module in others if forbidden_loaded_by(list(others)) else ():
        for loaded in sorted(forbidden_loaded_by([module])):
            findings.append(f"{others[module]}: imports {module}, which imports {loaded}")
    return findings


def main() -> int:
    path = sys.argv[1] if sys.argv[1:] else "dist/rashomon.pyz"
    try:
        findings = scan(path)
    except (OSError, zipfile.BadZipFile, SyntaxError) as error:
        sys.exit(f"tools/scan.py: cannot scan {path}: {error}")
    print("\n".join(findings) or f"{path}: no forbidden import, no way to start a process")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
