"""Adding our lines to a file of the person's, and taking them out again, without changing another byte."""

from __future__ import annotations

_BOM = b"\xef\xbb\xbf"


class Block:
    """Lines of which the first and the last mark the block."""

    def __init__(self, text: str) -> None:
        self.lines = text.encode().splitlines()

    def span(self, data: bytes) -> tuple[int, int] | None:
        """Where it stands, with its last line's end."""
        start, at = None, len(_BOM) if data.startswith(_BOM) else 0
        for line in data[at:].splitlines(keepends=True):
            if line.strip() == self.lines[0]:
                start = at
            at += len(line)
            if start is not None and line.strip() == self.lines[-1]:
                return start, at
        return None

    def add(self, data: bytes) -> tuple[bytes, int]:
        """The file with the block at its end, and how many line ends had to go before it."""
        newline = b"\r\n" if b"\r\n" in data else b"\n"
        gap = 0 if not data.removeprefix(_BOM) else 1 if data.endswith(b"\n") else 2
        return data + newline * gap + b"".join(line + newline for line in self.lines), gap

    def remove(self, data: bytes, gap: int) -> bytes:
        span = self.span(data)
        if not span:
            return data
        before, after = data[: span[0]], data[span[1] :]
        newline = b"\r\n" if b"\r\n" in data[span[0] : span[1]] else b"\n"
        if gap and before.endswith(b"\n" + newline):
            before = before.removesuffix(newline)
            # The line before the block had no end. It needs one now if the person has written more below.
            if gap == 2 and not after:
                before = before.removesuffix(newline)
        return before + after
