"""Counting and pricing model calls."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

from pytest_agentbench.models.prices import Price
from pytest_agentbench.results.record import Tokens


@dataclass(frozen=True)
class Usage:
    """What one call used. It is ``estimated`` when the endpoint did not report all of it."""

    tokens: Tokens
    estimated: bool = False


@dataclass(frozen=True)
class Budget:
    tokens: int | None = None
    cost: float | None = None


class Meter:
    """The sum of some calls to one model, or of the calls to its ``part``s. Thread-safe.

    ``overdrawn`` names the limit that was passed, and ``on_overdrawn`` is called when it is set.
    """

    def __init__(
        self,
        price: Price | None = None,
        budget: Budget | None = None,
        on_overdrawn: Callable[[], None] = lambda: None,
    ) -> None:
        self.tokens = Tokens()
        self.calls = self.estimated_calls = 0
        self.price = price
        self.parts: dict[str | None, Meter] = {}
        self._overdrawn: str | None = None
        self._budget = budget or Budget()
        self._on_overdrawn = on_overdrawn
        self._spent = 0.0
        self._has_unpriced = False
        self._whole = self
        self._lock = threading.Lock()

    def part(self, name: str | None, price: Price | None = None) -> Meter:
        """The meter of one model, whose calls also count here and against this one's budget."""
        if name not in self.parts:
            self.parts[name] = Meter(price)
            self.parts[name]._whole = self
        return self.parts[name]

    @property
    def overdrawn(self) -> str | None:
        return self._whole._overdrawn

    @property
    def cost(self) -> float | None:
        """None unless the price of every call is known."""
        return round(self._spent, 8) if self.price and not self._has_unpriced else None

    def cost_of(self, tokens: Tokens) -> float | None:
        return self.price.cost(tokens) if self.price else None

    def charge(self, usage: Usage, *, free: bool = False) -> None:
        cost = 0.0 if free else self.cost_of(usage.tokens)
        for meter in {self, self._whole}:
            with meter._lock:
                meter.calls += 1
                meter.estimated_calls += usage.estimated
                meter.tokens += usage.tokens
                meter._spent += cost or 0
                meter._has_unpriced |= cost is None
        self.check()

    def check(self, *uncharged: Tokens) -> None:
        """Compare the budget with what was charged, plus the calls that are not yet charged."""
        whole, budget = self._whole, self._whole._budget
        tokens = whole.tokens.total + sum(one.total for one in uncharged)
        cost = whole._spent + sum(self.cost_of(one) or 0 for one in uncharged)
        if self.overdrawn:
            return
        if budget.tokens and tokens > budget.tokens:
            whole._overdrawn = f"{budget.tokens:,} tokens"
        elif budget.cost and cost > budget.cost:
            whole._overdrawn = f"${budget.cost:g}"
        if self.overdrawn:
            whole._on_overdrawn()
