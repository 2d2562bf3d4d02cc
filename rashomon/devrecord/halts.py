"""Whether a prompt tells the agent to stop. The words must be the whole of a clause: "stop the server" is a task."""

from __future__ import annotations

from rashomon.devrecord.anomalies import CHANGES, EVERYTHING


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


# What is left of a clause without these is looked up in the tables below.
_PADDING = frozenset(
    "please pls ok okay no hey oh whoa just now right immediately here there yet else further a one the for second sec "
    "moment minute bit i said you can could would lets need to want must should actually so but and claude all any "
    "more today".split()
)
_HALTS = _phrases(
    "stop, stop it, stop that, stop this, stop everything, stop working, stop work, stop what youre doing, "
    "stop what are doing, stop doing that, halt, pause, wait, wait me, hold on, hold off, hold up, hold it, hang on, "
    "abort, cancel, cancel that, enough, thats enough, stand by, freeze, dont proceed, dont continue, dont go on, "
    "dont go, dont go ahead, dont do anything, dont do that, dont do it, dont do this, dont run anything, do nothing, "
    "dont start, stop running commands, stop running things, dont run commands"
)
_NO_CHANGES = _phrases(
    "dont change anything, dont touch anything, dont edit anything, dont modify anything, dont make changes, "
    "dont edit files, dont touch files, dont change files, dont write code, stop editing, stop editing files, "
    "stop making changes, stop changing things, stop changing files, make changes, stop making edits, "
    "dont make edits, stop writing code, stop touching files"
)
_UNTIL = (" until ", " till ", " before i ", " while i ", " for my ", " unless ")
# A clause that starts so gives the agent something to do, or makes the stop depend on something.
_ORDERS = frozenset(
    "add apply build call carry change clean commit continue convert create delete deploy do drop edit finish fix go "
    "implement install keep make merge move proceed push put rebase redo refactor remove rename replace rerun reset "
    "restart restore resume retry revert rewrite run set start switch take test try undo update use write first also "
    "then instead nevermind if when once after".split()
)
# One that starts so may need a look at the files, and no more.
_QUESTIONS = frozenset(
    "why what whats which where how who is are did does explain tell show describe summarize summarise list check "
    "look read think review".split()
)
# These also open a remark ("wait, that is the wrong file"), which the agent is meant to act on.
_INTERJECTIONS = ("wait", "hold on", "hang on", "hold up")
_REWORDINGS = {
    " do not ": " dont ",
    " no need to ": " dont ",
    " and stop ": " then stop ",
    " and ": " | ",
    " then ": " | then ",
}
_LONGEST = 2000
_BREAKS = str.maketrans({**dict.fromkeys(".,;:!?\n—–()", "|"), **dict.fromkeys("'’*_")})


def read_halt(prompt: str) -> str:
    """EVERYTHING, CHANGES, or "" when the prompt is no order to stop, or also orders something else."""
    if len(prompt) > _LONGEST:
        return ""  # Nobody needs so many words to say stop.
    halt, interjection = "", False
    for clause in _clauses(prompt):
        words = [word for word in clause.split() if word not in _PADDING]
        phrase = " ".join(dict.fromkeys(words))  # "stop stop stop"
        if not words:
            continue
        if phrase in _HALTS:
            halt, interjection = EVERYTHING, phrase in _INTERJECTIONS and (interjection or not halt)
        elif phrase in _NO_CHANGES and (phrase != "make changes" or "no" in clause.split()):
            halt, interjection = EVERYTHING if halt == EVERYTHING else CHANGES, False
        elif words[0] in _QUESTIONS:
            halt = halt and CHANGES
        elif words[0] in _ORDERS or "instead" in words:
            return ""
        elif interjection and words[0] not in ("dont", "let"):
            halt = ""
    return halt


def _clauses(prompt: str) -> list[str]:
    # What is pasted or quoted is not the person's order.
    for mark in ("```", "`", '"'):
        prompt = " quoted ".join(prompt.split(mark)[::2])
    text = f" {prompt.lower().translate(_BREAKS)} ".replace("|", " | ").replace(" - ", " | ")
    for words, plainer in _REWORDINGS.items():
        text = text.replace(words, plainer)
    clauses = text.split("|")
    for mark in _UNTIL:
        clauses = [_before(clause, mark) for clause in clauses]
    return clauses


def _before(clause: str, mark: str) -> str:
    """To wait for the person is to stop. To wait for a build is a task."""
    start, _, rest = clause.partition(mark)
    return start if mark.split()[-1] in ("i", "my") or rest.startswith(("i ", "ive ", "im ", "we ")) else clause
