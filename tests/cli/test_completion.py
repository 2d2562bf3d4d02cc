import shlex
import shutil
import subprocess

import pytest

from rashomon.cli.commands import COMMANDS

# Stand-ins for what each shell gives a completion function. The offers come out one to a line.
DRIVERS = {
    "bash": 'COMP_WORDS=({words}); COMP_CWORD={last}; _rashomon; printf "%s\\n" "${{COMPREPLY[@]}}"',
    "zsh": """
_describe() {{ print -l -- ${{(M)${{${{(P)2}}%%:*}}:#$PREFIX*}} }}
words=({words}); CURRENT=$(({last} + 1)); PREFIX=$words[-1]; _rashomon""",
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_commands_options_and_choices_complete(machine, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    script = "compdef() { :; }\n" + machine.cli("completion", shell).stdout

    def offers(line):
        words = f"rashomon {line}".split(" ")
        driver = DRIVERS[shell].format(words=shlex.join(words), last=len(words) - 1)
        return subprocess.run([shell, "-f"], input=script + driver, capture_output=True, text=True).stdout.split()

    assert offers("") == list(COMMANDS)
    assert offers("doc") == ["doctor"]
    assert offers("watch --yes --s") == ["--show"]
    assert offers("completion ") == ["bash", "zsh"]
    assert offers("detach --install ") == []
