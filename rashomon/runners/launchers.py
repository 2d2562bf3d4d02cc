"""See through an interpreter to the runner that it starts: `python -B -m pytest` is `pytest`."""

from __future__ import annotations

from rashomon.runners.programs import PROGRAMS, program_name

# Each interpreter, with its flags that take the next word as their value.
VALUED = {
    "python": ("-X", "-W", "--check-hash-based-pycs"),
    "coverage": ("--source", "--rcfile", "--include", "--omit", "--data-file", "--context", "--concurrency"),
    "node": ("-r", "--require", "--import", "--loader", "--env-file"),
    "php": ("-d", "-c"),
}
# After one of these the interpreter runs no script.
OWN_MODES = {"python": ("-c", "-"), "node": ("-c", "-e", "-p", "--eval", "--test", "--check"), "php": ("-l", "-r")}


def launched(argv: list[str]) -> list[str]:
    """The runner's own command if `argv` hands it to an interpreter, or else `argv`."""
    name = program_name(argv[0])
    if name not in VALUED:
        return argv
    index = 2 if name == "coverage" and argv[1:2] == ["run"] else 1
    while index < len(argv) and argv[index].startswith("-"):
        flag = argv[index]
        if name == "python" and flag.startswith("-m") and len(flag) > 2:
            return [flag[2:], *argv[index + 1 :]]
        if flag in OWN_MODES.get(name, ()):
            return argv
        index += 2 if flag in VALUED[name] else 1
    if index >= len(argv):
        return argv
    script = program_name(argv[index])
    if name == "node":
        # A project's own `next.js` is not the tool of that name.
        script = script.partition(".")[0] if "node_modules/" in argv[index] else ""
    return [script, *argv[index + 1 :]] if script in PROGRAMS else argv
