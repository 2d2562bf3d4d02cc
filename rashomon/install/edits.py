"""Put our entries into the text of a settings file, and take them out again.

Taking out must know whether an emptied container was there before. So `add` notes the text of each one that it
found empty or null, in `blanks`. That text is brackets and white space, never a setting.
"""

from __future__ import annotations

from rashomon.host import settings as host
from rashomon.install.jsontext import DECODER, SPACE, Container, Item, Style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# The key in `blanks` for the whole document. The others are `hooks` and the events.
DOCUMENT = ""
_EVENT_DEPTH = 2


def commands_in(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each (event, command) of parsed settings. Shapes that we don't know are passed over."""
    events = settings.get(host.HOOKS)
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            hooks = group.get(host.HOOKS) if isinstance(group, dict) else None
            for command in map(_command, hooks if isinstance(hooks, list) else ()):
                yield event, command


def _command(hook: object) -> str:
    command = hook.get(host.COMMAND) if isinstance(hook, dict) else None
    return command if isinstance(command, str) else ""


def add(text: str, commands: dict[str, str], blanks: dict[str, str]) -> str:
    """Append a group for each event's command."""
    root = _open(text, "{}\n", DOCUMENT, blanks)
    style = Style(str(root))

    def child(parent: Container, key: str, empty: str, depth: int) -> tuple[Item, Container]:
        item = parent.member(key)
        if item:
            return item, _open(item.text, empty, key, blanks)
        blanks.pop(key, None)
        return parent.append(key, empty, style, depth), Container(empty)

    hooks_item, events = child(root, host.HOOKS, "{}", 1)
    for event, command in commands.items():
        item, groups = child(events, event, "[]", _EVENT_DEPTH)
        groups.append(None, style.write(host.hook_group(event, command), _EVENT_DEPTH + 1), style, _EVENT_DEPTH + 1)
        item.text = str(groups)
    hooks_item.text = str(events)
    return str(root)


def _open(text: str, empty: str, key: str, blanks: dict[str, str]) -> Container:
    container = Container(empty if text.strip(SPACE) in ("", "null") else text)
    if container.items:
        blanks.pop(key, None)
    else:
        blanks[key] = text
    return container


def remove(text: str, is_target: Callable[[str], bool], blanks: dict[str, str]) -> str:
    """Take out each entry whose command `is_target`, and each container that is there only for such entries."""

    def entry(item: Item) -> str | None:
        return None if is_target(_command(DECODER.decode(item.text))) else item.text

    def entries(item: Item) -> str | None:
        return _prune(item.text, "[", entry) if item.key == host.HOOKS else item.text

    def group(item: Item) -> str | None:
        # A group's other members, such as a matcher, mean nothing without an entry.
        hooks = item.text.startswith("{") and Container(item.text).member(host.HOOKS)
        return None if hooks and entries(hooks) is None else _prune(item.text, "{", entries)

    def event(item: Item) -> str | None:
        return _prune(item.text, "[", group) or blanks.get(str(item.key))

    def top(item: Item) -> str | None:
        return (_prune(item.text, "{", event) or blanks.get(host.HOOKS)) if item.key == host.HOOKS else item.text

    left = _prune(text, "{", top)
    return blanks.get(DOCUMENT, "{}\n") if left is None else left


def _prune(text: str, bracket: str, rewrite: Callable[[Item], str | None]) -> str | None:
    """The container with each item rewritten, and without those that rewrite to None. None if that emptied it."""
    # Each of our entries names us, so most of a large file need not be taken apart.
    if "rashomon" not in text or not text.lstrip(SPACE).startswith(bracket):
        return text
    container = Container(text)
    kept = []
    for item in container.items:
        rewritten = rewrite(item)
        if rewritten is not None:
            item.text = rewritten
            kept.append(item)
    if len(kept) < len(container.items):
        if not kept:
            return None
        container.keep(kept)
    return str(container)
