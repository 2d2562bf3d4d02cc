"""`rashomon completion`: a script for bash or zsh, made from the commands' own parsers."""

from __future__ import annotations

import argparse
import shlex

from rashomon.cli.commands import COMMANDS
from rashomon.cli.main import build_parser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    # The words that may come next, each with its help.
    Offers = dict[str, str]

# Both shells share this function. Given the words so far, it prints a `word:help` line for each that may follow.
_OFFERS = """\
_rashomon_offers() {{
    local at='' last='' word
    for word in "$@"; do
        last=$word
        case "$at $word" in {places}) at="$at $word" ;; esac
    done
    case "$at $last" in
{values}
    *)
        case "$at" in
{words}
        esac
        ;;
    esac
}}"""

_SCRIPTS = {
    "bash": """\
{offers}

_rashomon() {{
    local typed=${{COMP_WORDS[COMP_CWORD]}} offer
    COMPREPLY=()
    while IFS=: read -r offer _; do
        [[ $offer == -* && $typed != -* ]] && continue
        [[ $offer == "$typed"* ]] && COMPREPLY+=("$offer")
    done < <(_rashomon_offers "${{COMP_WORDS[@]:1:COMP_CWORD-1}}")
    return 0
}}
complete -o default -F _rashomon rashomon""",
    "zsh": """\
#compdef rashomon
{offers}

_rashomon() {{
    local -a offers
    offers=(${{(f)"$(_rashomon_offers "${{(@)words[2,CURRENT-1]}}")"}})
    [[ $PREFIX == -* ]] || offers=(${{offers:#-*}})
    _describe rashomon offers || _files
}}
# From a file on $fpath, this script is itself the completion function. When sourced, it registers one.
if [[ $funcstack[1] == _rashomon ]]; then _rashomon "$@"; else compdef _rashomon rashomon; fi""",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=list(_SCRIPTS), help="the shell to write the script for")


def run(args: argparse.Namespace) -> int:
    words = {"": {name: command.summary for name, command in COMMANDS.items()} | {"--help": "list the commands"}}
    values: dict[str, Offers] = {}
    for command in COMMANDS.values():
        _collect(build_parser(command), f" {command.name}", words, values)
    places = "|".join(shlex.quote(place) for place in words if place)
    offers = _OFFERS.format(places=places, values="\n".join(_cases(values, 4)), words="\n".join(_cases(words, 8)))
    print(_SCRIPTS[args.shell].format(offers=offers))
    return 0


def _collect(parser: argparse.ArgumentParser, at: str, words: dict[str, Offers], values: dict[str, Offers]) -> None:
    """Add the `words` that may follow the place `at`, and the `values` that may follow each of its options."""
    offers = words[at] = {}
    for action in parser._actions:
        if action.help == argparse.SUPPRESS:
            continue
        choices = dict.fromkeys(map(str, action.choices or ()), "")
        for option in action.option_strings:
            offers[option] = (action.help or "").replace("%%", "%")
            if action.nargs != 0:
                values[f"{at} {option}"] = choices
        if not action.option_strings:
            offers.update(choices)
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                _collect(child, f"{at} {name}", words, values)


def _cases(table: dict[str, Offers], indent: int) -> Iterator[str]:
    for place, offers in table.items():
        lines = [f"{word}:{about}" if about else word for word, about in offers.items()]
        body = f"printf '%s\\n' {shlex.join(lines)} " if lines else ""
        yield f"{' ' * indent}{shlex.quote(place)}) {body};;"
