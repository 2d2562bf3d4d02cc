"""Words to a tree of commands, by bash's grammar."""

from __future__ import annotations

from rashomon.shell.lexer import WORD_ENDS, Lexer
from rashomon.shell.syntax import Node, Redirect, Unreadable, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_LENGTH = 1_000_000
_CLOSERS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_REDIRECTS = ("&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">")


def parse(text: str) -> Node:
    """Raises Unreadable for what bash would refuse, and for a line past the limits."""
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"it is longer than {MAX_LENGTH:,} characters")
    return _Parser(text.lstrip("\ufeff")).whole()


class _Parser(Lexer):
    def whole(self) -> Node:
        node = self._list()
        if self.at < len(self.text):
            raise Unreadable(f"`{self._keyword() or self.text[self.at]}` is out of place")
        return node

    def commands_until(self, closer: str) -> Node:
        node = self._list()
        if not (self.take(closer) if closer == ")" else self._take_keyword(closer)):
            raise Unreadable(f"`{closer}` is missing")
        return node

    def _keyword(self) -> str:
        """The next word if it is short enough to be a reserved one."""
        self.skip_blanks()
        ahead = self.text[self.at : self.at + 9]
        for length, char in enumerate(ahead):
            if char in WORD_ENDS:
                return ahead[:length]
        return ahead

    def _take_keyword(self, word: str) -> bool:
        return self._keyword() == word and self.take(word)

    def _list(self) -> Node:
        self.descend()
        items = []
        while self.skip_lines() not in ("", ")", ";") and self._keyword() not in _CLOSERS:
            item = self._chain()
            char = self.skip_blanks()
            items.append(Node("background", [item]) if self.take("&") else item)
            if self.text.startswith((";;", ";&"), self.at) or char not in (";", "&", "\n"):
                break
            self.take(";")
        self.depth -= 1
        return Node("list", items)

    def _chain(self) -> Node:
        links = [self._pipeline()]
        while self.skip_blanks():
            kind = "and" if self.take("&&") else "or" if self.take("||") else ""
            if not kind:
                break
            self.skip_lines()
            links.append(Node(kind, [self._pipeline()]))
        return Node("chain", links) if links[1:] else links[0]

    def _pipeline(self) -> Node:
        negated = False
        while (word := self._keyword()) in ("!", "time") and not self.text.startswith("time -", self.at):
            self.take(word)
            negated ^= word == "!"
        members = [self._command()]
        while self.skip_blanks() == "|" and not self.text.startswith("||", self.at):
            self.at += 1
            if self.take("&"):
                members[-1] = Node("stderr-too", [members[-1]])
            self.skip_lines()
            members.append(self._command())
        node = Node("pipe", members) if members[1:] else members[0]
        return Node("not", [node]) if negated else node

    def _command(self) -> Node:
        keyword = self._keyword()
        if self.text.startswith("((", self.at) and self._is_arithmetic():
            node = Node("test", words=[self.arithmetic()])
        elif self.take("("):
            node = Node("subshell", [self.commands_until(")")])
        elif keyword in _COMPOUNDS:
            self.take(keyword)
            node = _COMPOUNDS[keyword](self)
        else:
            return self._simple()
        while self._redirect(node):
            pass
        return node

    def _is_arithmetic(self) -> bool:
        """`((a) || b)` is two subshells."""
        ahead = self.text[self.at + 2 : self.at + 500].partition("))")
        return bool(ahead[1]) and ahead[0].count("(") >= ahead[0].count(")") and "; " not in ahead[0]

    def _simple(self) -> Node:
        node = Node("simple")
        while True:
            if self._redirect(node):
                continue
            char = self.skip_blanks()
            if char == "(" and len(node.words) == 1:
                return self._function(node.words[0])
            if char in ("", "\n", ";", "&", "|", "(", ")"):
                break
            node.words.append(self.word())
        if not node.words and not node.redirects:
            raise Unreadable("a command is missing")
        return node

    def _redirect(self, node: Node) -> bool:
        if self.skip_blanks() not in "<>&0123456789":
            return False
        start = self.at + self.text[self.at : self.at + 1].isdigit()
        operator = next((found for found in _REDIRECTS if self.text.startswith(found, start)), "")
        if not operator or self.text.startswith(("<(", ">("), start) or (start > self.at and operator[0] == "&"):
            return False
        descriptor, self.at = self.text[self.at : start], start + len(operator)
        self.skip_blanks()
        node.redirects.append(Redirect(descriptor, operator, self.word()))
        if operator in ("<<", "<<-"):
            self.heredocs.append(node.redirects[-1])
        return True

    def _if(self) -> Node:
        parts: list[Node] = []
        while not parts or self._take_keyword("elif"):
            parts += [self.commands_until("then"), self._list()]
        # Where there is no `else`, this reads an empty list.
        self._take_keyword("else")
        return Node("if", [*parts, self.commands_until("fi")])

    def _loop(self, kind: str) -> Node:
        return Node(kind, [self.commands_until("do"), self.commands_until("done")])

    def _for(self) -> Node:
        words = [self.arithmetic() if self.skip_blanks() == "(" else self.word()]
        self.skip_lines()
        if self._take_keyword("in"):
            while self.skip_blanks() not in (";", "\n", ""):
                words.append(self.word())
        self.take(";")
        self.commands_until("do")
        return Node("for", [self.commands_until("done")], words)

    def _case(self) -> Node:
        self.skip_blanks()
        node = Node("case", words=[self.word()])
        self.skip_lines()
        if not self._take_keyword("in"):
            raise Unreadable("`in` is missing")
        while self.skip_lines() and not self._take_keyword("esac"):
            self.take("(")
            while self.skip_blanks() != ")":
                if not self.take("|"):
                    self.word()
            self.at += 1
            node.children.append(self._list())
            if self.take(";;&") or self.take(";&"):
                raise Unreadable("a case falls through to the next branch")
            self.take(";;")
        return node

    def _test(self) -> Node:
        words = []
        while not self._take_keyword("]]"):
            char = self.skip_lines()
            if char and char in "&|()<>":
                self.at += 1
            elif self._keyword() != "]]":
                words.append(self.word())
        return Node("test", words=words)

    def _function(self, name: Word | None = None) -> Node:
        self.descend()
        self.skip_blanks()
        name = name or self.word()
        if self.skip_blanks() == "(" and not self.take("()") and not self.take("( )"):
            raise Unreadable("`(` is out of place")
        self.skip_lines()
        node = Node("function", [self._command()], [name])
        self.depth -= 1
        return node


_COMPOUNDS: dict[str, Callable[[_Parser], Node]] = {
    "{": lambda parser: parser.commands_until("}"),
    "if": _Parser._if,
    "while": lambda parser: parser._loop("while"),
    "until": lambda parser: parser._loop("until"),
    "for": _Parser._for,
    "case": _Parser._case,
    "[[": _Parser._test,
    "function": _Parser._function,
}
