"""The copy of rashomon that the hook entries run: one zipapp, compiled for the interpreter that they pin."""

from __future__ import annotations
import __future__

import marshal
import os
import sys
from importlib.util import MAGIC_NUMBER

from rashomon import __version__, files, jsonio
from rashomon.install import archive, loader, sources

_LIMIT = 64 << 20
_FUTURE_IMPORT = b"\nfrom __future__ import annotations\n"
# Flags that say "never check this against its source", and the hash that is then unused.
_UNCHECKED_PYC = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def interpreter() -> str:
    """The Python to pin. A virtual environment's is a link that may be deleted, so follow it out."""
    python = sys.executable
    while sys.prefix != sys.base_prefix and python.startswith(sys.prefix + os.sep) and os.path.islink(python):
        python = os.path.normpath(os.path.join(os.path.dirname(python), os.readlink(python)))
    return python


def _bytecode(path: str, source: bytes) -> bytes:
    # The flag has the statement's effect, and spares each hook the import of `__future__`.
    source = source.replace(_FUTURE_IMPORT, b"\n\n", 1)
    flags = __future__.annotations.compiler_flag
    return marshal.dumps(compile(source, path, "exec", flags, dont_inherit=True, optimize=0))


def _bundle(package: dict[str, bytes], build: str) -> bytes:
    body, modules = bytearray(), {}
    for path, source in package.items():
        name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        start = len(body)
        body += _bytecode(path, source) + source
        modules[name] = (path, start, len(body) - len(source), len(body))
    index = marshal.dumps({"magic": MAGIC_NUMBER, "build": build, "version": __version__, "modules": modules}, 4)
    return len(index).to_bytes(loader.INDEX_SIZE_BYTES, "little") + index + body


def make(package: dict[str, bytes]) -> bytes:
    build = sources.build_id(package)
    main = package["rashomon/install/loader.py"]
    entries = {
        loader.BUNDLE_NAME: _bundle(package, build),
        "__main__.pyc": _UNCHECKED_PYC + _bytecode("__main__.py", main),
        "__main__.py": main,  # zipimport falls back to this when the bytecode is for another interpreter.
        "environment.json": jsonio.dumps({"build_id": build, "entry_point": "rashomon.__main__:main"}).encode(),
    }
    content = archive.pack(entries, loader.SEALED_FROM)
    return loader.seal(content) + content


def inspect(path: str) -> loader.Bundle | None:
    """The facts of the copy at `path`, or None when it is missing or damaged."""
    if not loader.is_intact(files.read(path, _LIMIT) or b""):
        return None
    bundle = loader.Bundle(path)
    os.close(bundle.fd)
    return bundle


def install(path: str) -> bool:
    """Make the copy at `path` this build, and say whether it had to be written."""
    package = sources.read()
    present = inspect(path)
    if present and present.has_our_bytecode and present.build == sources.build_id(package):
        return False
    files.replace(path, make(package))
    return True
