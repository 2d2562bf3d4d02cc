"""Adding up tokens and their cost, with each response counted once."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from rashomon.host.prices import LONG_PROMPT, TIERS, Prices, rates_of
from rashomon.host.tools import text
from rashomon.host.transcript.rows import SYNTHETIC
from rashomon.host.transcript.seen import Seen

# What decides a request's rates (model, long prompt, fast mode, batch, served in the US), and its tokens by tier.
Charge = tuple[tuple[str, bool, bool, bool, bool], tuple[int, ...]]
# A later row of a response may raise its count, so this many wait before they are added up.
_MOST_WAITING = 16_384
_OUTPUT = TIERS.index("output")
_MOST_TOKENS = 1 << 53


class Spend:
    """`cost` is in US dollars and leaves out the models in `unpriced`. It is None when nothing else was used."""

    __slots__ = ("responses", "counts", "cost", "unpriced")

    def __init__(self, parts: Iterable[Spend] = ()) -> None:
        self.responses, self.counts = 0, [0] * len(TIERS)
        self.cost: float | None = None
        self.unpriced: tuple[str, ...] = ()
        for part in parts:
            self.add(part)

    def add(self, other: Spend) -> None:
        self.responses += other.responses
        self.counts = [mine + theirs for mine, theirs in zip(self.counts, other.counts)]
        if other.cost is not None:
            self.cost = (self.cost or 0) + other.cost
        if other.unpriced:
            self.unpriced = tuple(sorted({*self.unpriced, *other.unpriced}))

    @property
    def tokens(self) -> dict[str, int]:
        return dict(zip(TIERS, self.counts))

    def to_json(self) -> dict[str, Any]:
        cost = None if self.cost is None else round(self.cost, 6)
        return {"responses": self.responses, "tokens": self.tokens, "cost_usd": cost, "unpriced": list(self.unpriced)}

    def price_tag(self) -> str:
        """As `$1.25`, `$1.25 + unpriced` or `unpriced`."""
        if self.cost is None:
            return "unpriced" if self.unpriced else "no usage recorded"
        dollars = "under $0.01" if 0 < self.cost < 0.005 else f"${self.cost:,.2f}"
        return dollars + (" + unpriced" if self.unpriced else "")


class Usage:
    def __init__(self) -> None:
        self.total = Spend()
        self.by_model: dict[str, Spend] = {}
        self.by_turn: dict[str, Spend] = {}
        self.compactions: list[dict[str, Any]] = []  # each has `at`, `trigger` and `pre_tokens`


class Ledger:
    """One session's responses. Ledgers that share `seen` leave out what a fork has copied."""

    def __init__(self, prices: Prices | None = None, seen: Seen | None = None) -> None:
        self.usage, self._prices, self._seen = Usage(), prices or {}, seen
        self._waiting: dict[object, tuple[str, list[Charge]]] = {}

    def add(self, turn: str, id: object, charges: list[Charge]) -> None:
        earlier = self._waiting.get(id)
        if not charges or (earlier and earlier[1][0][1][_OUTPUT] > charges[0][1][_OUTPUT]):
            return
        self._waiting[id] = (earlier[0] if earlier else turn, charges)
        if len(self._waiting) > _MOST_WAITING:
            self._seen = self._seen or Seen()
            self._add_up(_MOST_WAITING // 2)

    def close(self) -> Usage:
        self._add_up(len(self._waiting))
        return self.usage

    def _add_up(self, count: int) -> None:
        groups: dict[Any, list[tuple[int, ...]]] = {}
        for id in list(islice(self._waiting, count)):
            turn, charges = self._waiting.pop(id)
            if not self._seen or self._seen.add(id):
                for terms, tokens in charges:
                    groups.setdefault((turn, terms), []).append(tokens)
        rates = {terms: rates_of(terms[0], self._prices, *terms[1:]) for terms in {terms for _, terms in groups}}
        for (turn, terms), requests in groups.items():
            model, spend, known = terms[0], Spend(), rates[terms]
            spend.responses, spend.counts = len(requests), [sum(tier) for tier in zip(*requests)]
            if known:
                spend.cost = sum(tokens * rate for tokens, rate in zip(spend.counts, known)) / 1e6
            else:
                spend.unpriced = (model + " (fast mode)" * terms[2],)
            self.usage.total.add(spend)
            self.usage.by_model.setdefault(model, Spend()).add(spend)
            self.usage.by_turn.setdefault(turn, Spend()).add(spend)


def charges_of(model: str, usage: Any) -> list[Charge]:
    """A response's own charge, then those of the advisors that it called."""
    if model == SYNTHETIC or not isinstance(usage, dict):
        return []
    charges = [_charge(model, usage)]
    steps = usage.get("iterations")
    for step in steps if isinstance(steps, list) else ():
        if isinstance(step, dict) and step.get("type") == "advisor_message":
            charges.append(_charge(text(step, "model"), step))
    return charges


def _charge(model: str, usage: dict[str, Any]) -> Charge:
    get, split = usage.get, usage.get("cache_creation")
    split = split if isinstance(split, dict) else {}
    given = (
        *(get("input_tokens"), get("output_tokens"), get("cache_creation_input_tokens")),
        *(split.get("ephemeral_5m_input_tokens"), split.get("ephemeral_1h_input_tokens")),
        get("cache_read_input_tokens"),
    )
    fresh, output, written, short, hour, read = [
        n if type(n) is int and 0 <= n < _MOST_TOKENS else _count(n) for n in given
    ]
    short = max(short, written - hour)  # The total includes the one-hour writes, and old rows have no split.
    long = fresh + short + hour + read > LONG_PROMPT
    fast, batch, in_us = get("speed") == "fast", get("service_tier") == "batch", get("inference_geo") == "us"
    return (model[:200] or "unknown", long, fast, batch, in_us), (fresh, output, short, hour, read)


def _count(value: Any) -> int:
    """A gateway may write a count as `12.0` or as `"12"`."""
    try:
        return int(float(value)) if value and 0 < float(value) < _MOST_TOKENS else 0
    except (TypeError, ValueError, OverflowError):
        return 0
