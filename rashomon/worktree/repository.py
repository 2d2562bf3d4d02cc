"""One git repository in a tree: the outermost, a submodule, or one that merely lies inside."""

from __future__ import annotations

import os

from rashomon import files
from rashomon.worktree import gitconfig

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.worktree.gitindex import Entry, Index
    from rashomon.worktree.patterns import Pattern

_RULES_LIMIT = 1 << 17
_CONVERSIONS = ("filter=", "eol=crlf", "ident", "working-tree-encoding=")


class Repository:
    """Its methods take paths relative to the whole tree. The index is read only when a question needs it."""

    def __init__(self, root: str, prefix: str, own: str, shared: str) -> None:
        self.prefix = prefix
        self._root = root
        self._own = own
        self._shared = shared
        self._settings = gitconfig.read_settings(own, shared)
        self._index: Index | None = None
        self._converted: list[Pattern] | None = None
        self.algorithm = "sha256" if self._settings.get("extensions.objectformat") == "sha256" else "sha1"
        self.folds_case = gitconfig.is_on(self._settings.get("core.ignorecase", ""))
        try:
            info = os.stat(own + "/index")
            self.index_stamp = hash((info.st_ctime_ns, info.st_ino, info.st_size))
        except OSError:
            self.index_stamp = 1

    @property
    def index(self) -> Index:
        if self._index is None:
            from rashomon.worktree.gitindex import Index

            self._index = Index(self._own + "/index", 32 if self.algorithm == "sha256" else 20)
        return self._index

    def excludes(self) -> bytes:
        """The ignore rules that stand in no .gitignore, weakest first."""
        return self._rules("core.excludesfile", "ignore", self._shared + "/info/exclude")

    def tracks(self, path: str, is_folder: bool = False) -> bool:
        return self.index.tracks(path[len(self.prefix) :], is_folder)

    def entry(self, path: str) -> Entry | None:
        return self.index.entry(path[len(self.prefix) :])

    def converts(self, path: str) -> bool:
        """Whether git stores other bytes than the file holds (LFS, line endings), so that its hash is not ours."""
        from rashomon.worktree.patterns import Pattern, as_bytes

        if self._converted is None:
            places = (self._root + "/.gitattributes", self._shared + "/info/attributes")
            text = self._rules("core.attributesfile", "attributes", *places).decode("latin-1")
            if gitconfig.is_on(self._settings.get("core.autocrlf", "")) or self._settings.get("core.eol") == "crlf":
                text += "\n* eol=crlf"
            lines = [line.split() for line in text.splitlines()]
            self._converted = [Pattern(line[0]) for line in lines if any(x.startswith(_CONVERSIONS) for x in line[1:])]
        name = as_bytes(path[len(self.prefix) :])
        return any(pattern.matches(name, False) for pattern in self._converted)

    def _rules(self, setting: str, default_name: str, *more: str) -> bytes:
        personal = os.path.expanduser(self._settings.get(setting, gitconfig.user_file(default_name)))
        return b"\n".join(read_rules(path, follow=True) for path in (os.path.join(self._root, personal), *more))


def read_rules(path: str, follow: bool) -> bytes:
    """A file of patterns. One past the limit counts as empty, which can only make more files count."""
    content = files.read(path, _RULES_LIMIT + 1, follow=follow) or b""
    return content.removeprefix(b"\xef\xbb\xbf") if len(content) <= _RULES_LIMIT else b""
