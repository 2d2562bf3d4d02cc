"""Telling a command's options from its operands."""

from __future__ import annotations

# For each program, the options before its subcommand that take a value.
_GLOBAL_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "gh": "-R --repo",
    "docker": "-H --host -c --context --config -l --log-level",
    "podman": "-c --connection --url --log-level",
    "kubectl": "-n --namespace --context --kubeconfig --cluster --user -s --server",
    "helm": "-n --namespace --kube-context --kubeconfig",
    "aws": "--profile --region --output --endpoint-url",
    "terraform": "",
    "npm": "--prefix -C -w --workspace --registry --loglevel",
    "pnpm": "-C --dir -F --filter --workspace-concurrency --reporter",
    "yarn": "--cwd",
    "bun": "--cwd -F --filter",
    "cargo": "-C -Z --config --color",
    "go": "-C",
    "uv": "--directory --project",
    "poetry": "-C --directory -P --project",
}


def split_options(words: list[str], valued: str = "", stop: bool = False) -> tuple[list[tuple[str, str]], list[str]]:
    """(option, value) pairs and operands. `valued` lists the options that take a value.

    With `stop`, the first operand ends the options, as it does for a program that runs another.
    """
    takes_value = valued.split()
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word in takes_value:
            options.append((word, next(rest, "")))
        elif word[:2] in takes_value:
            options.append((word[:2], word[2:]))
        elif word.startswith("-") and word != "-":
            name, _, value = word.partition("=")
            options.append((name, value))
        else:
            operands.append(word)
            if stop:
                operands += rest
    return options, operands


def has_flag(words: list[str], flags: str) -> bool:
    """Whether one of the flags is there, with a value or, for one letter, in a cluster such as `-pi.bak`."""
    wanted = flags.split()
    letters = {flag[1] for flag in wanted if len(flag) == 2 and flag[0] == "-"}
    for word in words:
        if word.partition("=")[0] in wanted:
            return True
        cluster = word[1:].partition(".")[0]
        if word[:1] == "-" and cluster.isalnum() and len(cluster) <= 5 and not letters.isdisjoint(cluster):
            return True
    return False


def global_options(argv: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The options before a program's subcommand, and the words from the subcommand on."""
    valued = _GLOBAL_OPTIONS.get(argv[0].rpartition("/")[2])
    if valued is None:
        return [], argv[1:]
    return split_options([word for word in argv[1:2] if word[:1] != "+"] + argv[2:], valued, stop=True)


def without_global_options(argv: list[str]) -> list[str]:
    """`/usr/bin/git -C x push` gives `git push`."""
    return [argv[0].rpartition("/")[2], *global_options(argv)[1]] if argv else []
