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
    """The sum of some calls to one model. Thread-safe.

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
        self.overdrawn: str | None = None
        self.price = price
        self._budget = budget or Budget()
        self._on_overdrawn = on_overdrawn
        self._spent = 0.0
        self._lock = threading.Lock()

    @property
    def cost(self) -> float | None:
        return round(self._spent, 8) if self.price else None

    def cost_of(self, tokens: Tokens) -> float | None:
        return self.price.cost(tokens) if self.price else None

    def charge(self, usage: Usage) -> None:
        with self._lock:
            self.calls += 1
            self.estimated_calls += usage.estimated
            self.tokens += usage.tokens
            self._spent += self.cost_of(usage.tokens) or 0
        self.check()

    def check(self, *uncharged: Tokens) -> None:
        """Compare the budget with what was charged, plus the calls that are not yet charged."""
        budget = self._budget
        tokens = self.tokens.total + sum(one.total for one in uncharged)
        cost = self._spent + sum(self.cost_of(one) or 0 for one in uncharged)
        if self.overdrawn:
            return
        if budget.tokens and tokens > budget.tokens:
            self.overdrawn = f"{budget.tokens:,} tokens"
        elif budget.cost and cost > budget.cost:
            self.overdrawn = f"${budget.cost:g}"
        if self.overdrawn:
            self._on_overdrawn()
