"""What git's subcommands do to the work tree. Its index and history are not files of the project."""

from __future__ import annotations

from rashomon.shell.options import global_options, has_flag, split_options
from rashomon.shell.step import Step, locate, name_files

_READS = frozenset(
    """
    add annotate archive blame branch bundle cat-file check-attr check-ignore cherry clone commit commit-tree config
    count-objects describe diff diff-files diff-index diff-tree fetch for-each-ref format-patch fsck gc grep hash-object
    help init log ls-files ls-remote ls-tree merge-base merge-tree name-rev notes prune push range-diff reflog remote
    repack rev-list rev-parse shortlog show show-branch show-ref status symbolic-ref tag update-index update-ref var
    verify-commit verify-pack verify-tag version whatchanged worktree write-tree
    """.split()
)
# Subcommands that change files, each with the flags under which it does not.
_CHANGES = {
    "apply": "--check --stat --numstat --summary --cached",
    "clean": "-n --dry-run",
    "rm": "--cached -n --dry-run",
    "mv": "-n --dry-run",
    **dict.fromkeys(("am", "bisect", "cherry-pick", "merge", "pull", "rebase", "revert", "filter-repo"), ""),
    **dict.fromkeys(("checkout", "switch", "restore", "reset", "stash", "submodule", "sparse-checkout"), ""),
}
_VALUED = "-m --message -s --source -b -B -c -C --orphan"
_STASH = {"push": 1, "save": 1, "pop": -1, "apply": -1, "branch": -1}
_ONLY_LOOKS = ("list", "show", "drop", "clear", "create", "store", "status", "log", "summary")


def note_git(step: Step) -> None:
    options, words = global_options(step.argv)
    verb, rest = words[0] if words else "help", words[1:]
    if verb in _READS:
        step.effect = "reads"
    elif verb in _CHANGES:
        operands = split_options(rest, _VALUED)[1]
        if has_flag(rest, _CHANGES[verb]) or _leaves_files(verb, rest, operands):
            step.effect = "reads"
            return
        folder = step.cwd
        for option, value in options:
            folder = locate(folder, value) if option == "-C" else folder
        _note_change(step, verb, [locate(folder, word) or "$path" for word in operands])
        if verb == "stash":
            step.stash = _STASH.get(rest[0] if rest else "", 1)
        elif any(word.rpartition("=")[2].partition("@")[0] == "stash" for word in rest) and verb not in ("rm", "mv"):
            step.stash = -1  # `git checkout stash@{0} -- .`


def _leaves_files(verb: str, words: list[str], operands: list[str]) -> bool:
    if verb in ("checkout", "switch"):
        return has_flag(words, "-b -B -c -C --orphan") and operands in ([], ["HEAD"])
    if verb == "restore":
        return has_flag(words, "--staged -S") and not has_flag(words, "--worktree -W")
    if verb == "reset":
        return not has_flag(words, "--hard --merge --keep")
    return verb in ("stash", "submodule", "bisect", "sparse-checkout") and bool(words) and words[0] in _ONLY_LOOKS


def _note_change(step: Step, verb: str, paths: list[str]) -> None:
    if verb == "rm":
        name_files(step, [], paths)
    elif verb == "mv":
        name_files(step, paths[-1:], paths[:-1])
    else:
        # Even `git restore PATH` writes only the files that differ.
        step.effect = "changes"
