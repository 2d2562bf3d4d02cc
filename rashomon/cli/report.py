"""`rashomon report`: what the recorded sessions did."""

from __future__ import annotations

import argparse
import os
import sys

from rashomon import jsonio
from rashomon.cli.choose import choose_session
from rashomon.errors import RashomonError
from rashomon.model import plain
from rashomon.report import blocks, listings, steering, stored
from rashomon.report.text import Text
from rashomon.store import config, gaps, sessions
from rashomon.store.home import Store, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rashomon.report.blocks import Block
    from rashomon.report.session import Session

# Without --session, this many sessions get their blocks, and the older ones a line each.
_MOST_SHOWN = 3
_MOST_ROWS_ON_A_TERMINAL = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--session", metavar="S", help="a session's id, or `last`: this project's newest (default: every session)")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--html", metavar="FILE", help="write one session as a page (`-` prints it)")
    add("--chain", action="store_true", help="list every call, and how it ended")
    add("--timeline", action="store_true", help="list each turn's edits and checks in order")
    add("--redact", action="store_true", help="hide paths, hosts, messages and the text of notes")
    add("--nono-audit", metavar="PATH", help="add what the nono sandbox saw, from its audit-events.ndjson")
    add("--prices", metavar="FILE", help="your own prices for models, as JSON")


def run(args: argparse.Namespace) -> int:
    report = _Report(Store(locate()), args)
    if args.html is not None:
        report.write_page()
    elif args.json:
        report.print_json()
    else:
        report.print_text()
    return 0


class _Report:
    def __init__(self, store: Store, args: argparse.Namespace) -> None:
        from rashomon.host import prices

        self.store, self.args = store, args
        self.names = sessions.newest_first(store) if store.exists() and not args.session else []
        if args.session or args.html is not None:
            self.names = [self._chosen()]
        self.prices = prices.load(args.prices, self._switches())
        self.gaps = gaps.read(store)

    def _chosen(self) -> str:
        """A page is of one session. With none named, that is this project's last, or else the newest."""
        try:
            return choose_session(self.store, self.args.session or "last", os.getcwd())
        except RashomonError:
            if self.args.session or not self.names:
                raise
            return self.names[0]

    def _switches(self) -> dict[str, object]:
        try:
            return config.read(self.store)
        except RashomonError:
            return {}  # A broken config.json must not keep anyone from the record.

    def load(self, name: str, whole: bool = True) -> Session:
        session = stored.read_session(self.store, name)
        if whole:
            stored.add_transcript(session, self.prices)
        if whole and self.args.nono_audit is not None:
            from rashomon.report.sandbox import sandbox_of

            forgotten = {gap.get("host") for gap in self.gaps if gap.get("reason") == "forget"}
            path = os.path.expanduser(self.args.nono_audit)
            session["sandbox"] = sandbox_of(session, path, lambda host: self.store.keyed(host) in forgotten)
        if self.args.redact:
            from rashomon.report.redact import redacted

            return redacted(session, self.store.keyed)
        return session

    def more(self, session: Session) -> list[Block]:
        wanted = [(self.args.timeline, listings.timeline), (self.args.chain, listings.chain)]
        return [listing(session) for asked, listing in wanted if asked]

    @staticmethod
    def steering(session: Session) -> list[Block]:
        return [steering.autosteer(session), steering.guard(session)]

    def print_text(self) -> None:
        on_terminal = sys.stdout.isatty()
        text = Text(on_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")
        if not self.names:
            text.say("No session is recorded yet. Run `rashomon watch`, then use Claude Code.")
        for place, name in enumerate(self.names[:_MOST_SHOWN]):
            session = self.load(name)
            if place:
                text.say()
            text.session(session, self.more(session), whole=bool(self.args.session))
            if not self.args.session:
                text.pointer(session)
        older = self.names[_MOST_SHOWN:]
        if older:
            text.say()
            text.say(f"older sessions: {len(older)}")
        for name in older[: _MOST_ROWS_ON_A_TERMINAL if on_terminal else None]:
            text.row(self.load(name, whole=False))
        if on_terminal and len(older) > _MOST_ROWS_ON_A_TERMINAL:
            text.say(f"and {len(older) - _MOST_ROWS_ON_A_TERMINAL} more (`rashomon report | less` lists them all)", 1)
        if self.gaps and not self.args.session:
            text.say()
            text.say("the store")
            text.blocks([blocks.gaps(self.gaps, [])])
        print("\n".join(text.lines))

    def print_json(self) -> None:
        """One session at a time, so that a full store need not fit in memory."""
        store_gaps = [{name: gap[name] for name in ("at", "reason", "session") if name in gap} for gap in self.gaps]
        print(f'{{"schema":1,"gaps":{jsonio.dumps(store_gaps)},"sessions":[', end="")
        for place, name in enumerate(self.names):
            session = self.load(name)
            if not self.args.chain:
                del session["calls"]
            print("," * bool(place) + jsonio.dumps(session), end="")
        print("]}")

    def write_page(self) -> None:
        from rashomon.report.html.report import session_page

        session = self.load(self.names[0])
        page = session_page(session, self.more(session))
        if self.args.html == "-":
            sys.stdout.buffer.write(page.encode())
            return
        with open(self.args.html, "wb") as file:
            file.write(page.encode())
        print(f"Wrote {plain(self.args.html, 1000)}: session {plain(session['session'])}.")
