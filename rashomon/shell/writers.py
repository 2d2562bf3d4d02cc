"""Programs that write the files that their arguments name."""

from __future__ import annotations

import os

from rashomon.shell.effects import note_effects
from rashomon.shell.options import has_flag, split_options
from rashomon.shell.step import Step, name_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Options whose value is a file that is written.
_OUTPUT_OPTIONS = {"sort": "-o --output", "curl": "-o --output", "wget": "-O --output-document", "iconv": "-o"}
# Filters that edit in place: the flags that make them, the options that hold the script, other valued options.
_IN_PLACE = {
    "sed": ("-i --in-place -I", "-e --expression -f --file", "-l"),
    "gsed": ("-i --in-place", "-e --expression -f --file", "-l"),
    "yq": ("-i --inplace", "--from-file", "-o -p"),
}


def note_writer(step: Step) -> None:
    note = _WRITERS.get(step.program)
    if note:
        note(step, step.argv[1:])
    else:
        from rashomon.shell.tools import note_tool

        note_tool(step)


def _in_place(step: Step, words: list[str]) -> None:
    flags, scripts, valued = _IN_PLACE[step.program]
    # BSD sed takes the backup suffix as a word of its own.
    words = [word for at, word in enumerate(words) if not (at and words[at - 1] == "-i" and word in ("", ".bak"))]
    options, operands = split_options(words, f"{scripts} {valued}")
    has_script = any(option in scripts.split() for option, _ in options)
    operands = operands[1:] if step.program == "yq" and operands[:1] in (["e"], ["eval"]) else operands
    name_files(step, operands[0 if has_script else 1 :] if has_flag(words, flags) else [])


def _output_option(step: Step, words: list[str]) -> None:
    valued = _OUTPUT_OPTIONS[step.program]
    named = [value for option, value in split_options(words, valued)[0] if option in valued.split()]
    name_files(step, [name for name in named if name != "-"])
    if not named and (step.program == "wget" or has_flag(words, "-O --remote-name")):
        step.effect = "unknown"


def _copy(step: Step, words: list[str]) -> None:
    options, operands = split_options(words, "-t --target-directory -m --mode --exclude --include -e")
    folders = [value for option, value in options if option in ("-t", "--target-directory")]
    targets, sources = (folders, operands) if folders else (operands[-1:], operands[:-1])
    if targets and (folders or sources[1:] or targets[0].endswith("/") or targets[0] in (".", "..")):
        targets = [os.path.join(targets[0], os.path.basename(source)) for source in sources]
    remote = step.program in ("scp", "rsync")
    name_files(step, [t for t in targets if not (remote and ":" in t)], sources if step.program == "mv" else [])


def _remove(step: Step, words: list[str]) -> None:
    name_files(step, [], split_options(words)[1])


def _overwrite(step: Step, words: list[str]) -> None:
    name_files(step, split_options(words, "-s --size -d --date -r --reference -t")[1])


def _awk(step: Step, words: list[str]) -> None:
    if "inplace" in words:
        step.effect = "changes"
    elif not any("system(" in word or '> "' in word or '>"' in word for word in words):
        step.effect = "reads"


def _find(step: Step, words: list[str]) -> None:
    """`find` and `fd` do what the command that they run does."""
    step.effect = "reads"
    actions = ("-exec", "-execdir", "-ok") if step.program == "find" else ("-x", "-X", "--exec", "--exec-batch")
    commands = [["rm"]] if "-delete" in words else []
    commands += [words[at + 1 : at + 50] for at, word in enumerate(words[:200]) if word in actions]
    for command in commands:
        inner = Step([*command, "$found"], None)
        if inner.program not in ("find", "fd"):
            note_effects(inner)
        if inner.effect != "reads" and step.effect != "changes":
            step.effect = inner.effect
    if step.effect == "changes" and step.program == "find" and words[0].startswith("/tmp"):
        step.effect = "unknown"


_WRITERS: dict[str, Callable[[Step, list[str]], None]] = {
    **dict.fromkeys(_IN_PLACE, _in_place),
    **dict.fromkeys(_OUTPUT_OPTIONS, _output_option),
    **dict.fromkeys(("cp", "mv", "ln", "install", "rsync", "scp"), _copy),
    **dict.fromkeys(("rm", "unlink", "trash", "shred", "rimraf"), _remove),
    **dict.fromkeys(("tee", "sponge", "touch", "truncate", "dos2unix", "unix2dos"), _overwrite),
    **dict.fromkeys(("awk", "gawk", "mawk"), _awk),
    **dict.fromkeys(("find", "fd"), _find),
    "dd": lambda step, words: name_files(step, [word[3:] for word in words if word.startswith("of=")]),
    "sd": lambda step, words: name_files(step, split_options(words, "-f -n")[1][2:]),
}
