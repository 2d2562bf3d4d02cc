"""Characters to words: quotes, escapes, expansions, comments and heredocs."""

from __future__ import annotations

from rashomon.shell.syntax import Expansion, Node, Redirect, Unreadable, Word

MAX_DEPTH = 60
MAX_PIECES = 30_000
WORD_ENDS = " \t\r\n;&|()<>"
_SPECIAL = frozenset(WORD_ENDS + "\\'\"$`")
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b"}


class Lexer:
    """A cursor over the text. A word can hold a whole command, so the parser supplies two of the methods."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.pieces = 0
        self.heredocs: list[Redirect] = []

    def commands_until(self, closer: str) -> Node:
        raise NotImplementedError

    def whole(self) -> Node:
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable(f"it is nested more than {MAX_DEPTH} deep")

    def _count_piece(self) -> None:
        self.pieces += 1
        if self.pieces > MAX_PIECES:
            raise Unreadable(f"it has more than {MAX_PIECES:,} words and quotes")

    def take(self, token: str) -> bool:
        found = self.text.startswith(token, self.at)
        if found:
            self.at += len(token)
        return found

    def skip_blanks(self) -> str:
        """Move past spaces and a comment, and return the next character ("" at the end)."""
        while True:
            char = self.text[self.at : self.at + 1]
            if char in (" ", "\t", "\r"):
                self.at += 1
            elif char == "#":
                self.at = self._line_end()
            elif char != "\\" or not (self.take("\\\n") or self.take("\\\r\n")):
                return char

    def skip_lines(self) -> str:
        while (char := self.skip_blanks()) == "\n":
            self.at += 1
            waiting, self.heredocs = self.heredocs, []
            for redirect in waiting:
                self._read_heredoc(redirect)
        return char

    def word(self) -> Word:
        self._count_piece()
        text, start = self.text, self.at
        parts: list[str | Expansion] = []
        while self.at < len(text):
            char = text[self.at]
            if char not in _SPECIAL:
                parts.append(self._run_without(_SPECIAL))
            elif self.take("<(") or self.take(">("):
                parts.append(Expansion("$(...)", "", self.commands_until(")"), True))
            elif char == "(" and self.at > start and text[self.at - 1] in "=@!+*?":
                parts.append(self._bracketed("(", ")", False))  # An array or an extended glob.
            elif char in WORD_ENDS:
                break
            else:
                parts += self._quoted_or_expanded(char, False)
        if self.at == start:
            raise Unreadable("a word is missing")
        return Word(text[start : self.at], parts)

    def _line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end

    def _run_without(self, stops: frozenset[str] | str) -> str:
        text, start, end = self.text, self.at, self.at + 1
        while end < len(text) and text[end] not in stops:
            end += 1
        self.at = end
        return text[start:end]

    def _quoted_or_expanded(self, char: str, quoted: bool) -> list[str | Expansion]:
        self._count_piece()
        self.at += 1
        if char == "\\":
            self.at += 1
            return [self.text[self.at - 1 : self.at].strip("\n")]
        if char == "'":
            end = self.text.find("'", self.at)
            if end < 0:
                raise Unreadable("a single quote is not closed")
            start, self.at = self.at, end + 1
            return [self.text[start:end]]
        if char == '"' or (char == "$" and not quoted and self.take('"')):
            return self._double_quoted('"')
        if char == "`":
            body = type(self)(self._escaped_until("`", {"`": "`", "$": "$", "\\": "\\"}), self.depth + 1).whole()
            return [Expansion("$(...)", "", body, quoted)]
        if not quoted and self.take("'"):
            return [self._escaped_until("'", {**_ANSI_ESCAPES, "'": "'", "\\": "\\"})]
        return [self._dollar(quoted)]

    def _double_quoted(self, closer: str) -> list[str | Expansion]:
        """With no closer, this reads to the end, as for the text of a heredoc."""
        parts: list[str | Expansion] = [""]
        while self.at < len(self.text):
            char = self.text[self.at]
            if char == closer:
                self.at += 1
                return parts
            if char in "$`" or (char == "\\" and self.text[self.at + 1 : self.at + 2] in '$`"\\\n'):
                parts += self._quoted_or_expanded(char, True)
            else:
                parts.append(self._run_without("\\$`" + closer))
        if closer:
            raise Unreadable("a double quote is not closed")
        return parts

    def _escaped_until(self, closer: str, escapes: dict[str, str]) -> str:
        pieces = []
        while not self.take(closer):
            if self.at >= len(self.text):
                raise Unreadable(f"a {closer} is not closed")
            if self.take("\\"):
                char = self.text[self.at : self.at + 1]
                pieces.append(escapes.get(char, "\\" + char))
                self.at += 1
            else:
                pieces.append(self._run_without("\\" + closer))
        return "".join(pieces)

    def _dollar(self, quoted: bool) -> str | Expansion:
        text, start = self.text, self.at
        if text.startswith("((", start):
            return self._bracketed("(", ")", quoted)
        if self.take("("):
            return Expansion("$(...)", "", self.commands_until(")"), quoted)
        if text.startswith("{", start):
            return self._bracketed("{", "}", quoted)
        if start < len(text) and text[start] in "?@*#!$-0123456789":
            self.at += 1
        else:
            while self.at < len(text) and (text[self.at].isalnum() or text[self.at] == "_"):
                self.at += 1
        name = text[start : self.at]
        return Expansion("$" + name, name, None, quoted) if name else "$"

    def _bracketed(self, opener: str, closer: str, quoted: bool) -> Expansion:
        """Everything up to the matching bracket, with the commands that are substituted inside it."""
        self.descend()
        start, still_open = self.at, 0
        bodies = []
        while still_open or self.at == start:
            char = self.text[self.at : self.at + 1]
            if not char:
                raise Unreadable(f"a {opener} is not closed")
            if char in '\\"$`' or (char == "'" and not quoted):
                parts = self._quoted_or_expanded(char, quoted)
                bodies += [part.body for part in parts if isinstance(part, Expansion) and part.body]
            else:
                still_open += (char == opener) - (char == closer)
                self.at += 1
        self.depth -= 1
        text = self.text[start : self.at]
        # `${x:-$(cmd)}` may not run cmd, as a branch of a case may not.
        body = Node("case", bodies) if bodies else None
        return Expansion("$" + text, text[1:-1] if opener == "{" else "", body, quoted)

    def arithmetic(self) -> Word:
        found = self._bracketed("(", ")", True)
        return Word(found.text, [found])

    def _read_heredoc(self, redirect: Redirect) -> None:
        marker = "".join(part if isinstance(part, str) else part.text for part in redirect.target.parts)
        lines = []
        while self.at < len(self.text):
            end = self._line_end()
            line = self.text[self.at : end].rstrip("\r").lstrip("\t" if redirect.operator == "<<-" else "")
            self.at = min(end + 1, len(self.text))
            if line == marker:
                break
            lines.append(line + "\n")
        body = "".join(lines)
        expands = redirect.target.raw == marker and ("$" in body or "`" in body)
        parts: list[str | Expansion]
        try:
            parts = type(self)(body, self.depth + 1)._double_quoted("") if expands else [body]
        except Unreadable:
            parts = [body]  # The shell fails this one command, and runs the rest of the line.
        redirect.target = Word(body, parts)
