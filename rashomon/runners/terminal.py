"""Turn what a program wrote to a terminal into the plain lines that a person would see."""

from __future__ import annotations

# Only the end of longer output is read, as that is where runners sum up.
MOST_CHARACTERS = 500_000
MOST_LINES = 10_000
MOST_ESCAPES = 100_000


def plain_end(text: str) -> tuple[str, bool]:
    """The text without colours, CRLF and overwritten progress, and whether its start had to be left out."""
    kept = text[-MOST_CHARACTERS:]
    for separator, most in (("\n", MOST_LINES), ("\x1b", MOST_ESCAPES)):
        if kept.count(separator) > most:
            kept = kept[len(kept.rsplit(separator, most)[0]) :]
    cut = len(kept) < len(text)
    if cut:
        kept = kept.partition("\n")[2]  # half a line could pass for a whole one
    if "\x1b" in kept:
        first, *rest = kept.split("\x1b")
        kept = first + "".join(_after_escape(piece) for piece in rest)
    if "\r" in kept:
        kept = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in kept.split("\n"))
    return kept.removeprefix("\ufeff"), cut


def _after_escape(piece: str) -> str:
    """What is left of the text after an ESC once its control sequence is off."""
    if piece.startswith("["):
        rest = piece[1:].lstrip("0123456789;:?")
        return ("\r" if rest.startswith("G") else "") + rest[1:]  # G moves the cursor back to the margin
    if piece.startswith("]"):  # a title or link, which a bell or the next ESC ends
        return piece.partition("\a")[2] if "\a" in piece else "".join(piece.partition("\n")[1:])
    return piece[2:] if piece.startswith("(") else piece[1:]
