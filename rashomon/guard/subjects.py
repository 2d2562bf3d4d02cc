"""Which edited files have to run, and what they declare."""

from __future__ import annotations

# CODE has to run. CONFIG has to be used by a program, or read in full.
CODE, CONFIG = "code", "config"
# The extensions of the code that each toolchain's tests and `run` commands load.
LANGUAGES = {
    "python": "py pyw pyx",
    "node": "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    "go": "go",
    "cargo": "rs",
    "jvm": "java kt kts scala groovy clj",
    "dotnet": "cs fs vb",
    "ruby": "rb rake",
    "php": "php",
    "swift": "swift m mm",
    "elixir": "ex exs erl",
    "dart": "dart",
    "shell": "sh bash zsh bats",
    "native": "c h cc cpp cxx hh hpp zig",
}
_CODE = frozenset(" ".join([*LANGUAGES.values(), "fish ps1 bat cmd pl lua r jl hs ml sql awk tcl ipynb"]).split())
_CONFIG = frozenset("json jsonc yaml yml toml ini cfg conf config xml properties env gradle tf".split())
_CONFIG_FILES = ("makefile", "gnumakefile", "justfile", "dockerfile", "gemfile", "rakefile", "procfile")
_DECLARING = ("def", "class", "function", "fn", "func")
_MOST_DECLARED = 24


def extension_of(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[2] if "." in name else ""


def kind_of(path: str, start: str) -> str:
    """CODE, CONFIG, or nothing for prose and data. `start` is how the file's text begins."""
    name, extension = path.rpartition("/")[2].lower(), extension_of(path)
    if start.startswith("#!") or extension in _CODE:
        return CODE
    return CONFIG if extension in _CONFIG or name in _CONFIG_FILES or name.startswith(".env.") else ""


def declared_in(code: str) -> list[str]:
    words = code.replace("(", " ").replace(":", " ").replace("<", " ").split()
    names = [name for keyword, name in zip(words, words[1:]) if keyword in _DECLARING and name.isidentifier()]
    return [name for name in names if not name.startswith("__")][:_MOST_DECLARED]
