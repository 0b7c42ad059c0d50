"""What a model call costs, where that is known."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.record import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

_MILLION = 1_000_000
# These hosts serve deployments that their customers name, so a name says nothing of the price.
_SELF_NAMED = ("azure", "modal", "databricks")


class Price(Protocol):
    def cost(self, tokens: Tokens) -> float:
        """In USD, for one call. A sum of calls could reach a tier that none of them did."""


@dataclass(frozen=True)
class _Configured:
    rates: Mapping[str, float]

    def cost(self, tokens: Tokens) -> float:
        usual = self.rates["input"]
        fresh = max(0, tokens.input - tokens.cached - tokens.cache_write)
        return (
            fresh * usual
            + tokens.cached * self.rates.get("cached", usual)
            + tokens.cache_write * self.rates.get("cache_write", usual)
            + tokens.output * self.rates["output"]
        ) / _MILLION


@dataclass(frozen=True)
class _Listed:
    entry: ModelInfo

    def cost(self, tokens: Tokens) -> float:
        from genai_prices import Usage

        usage = Usage(
            # The library raises on counts that contradict each other.
            input_tokens=max(tokens.input, tokens.cached + tokens.cache_write),
            cache_read_tokens=tokens.cached,
            cache_write_tokens=tokens.cache_write,
            output_tokens=tokens.output,
        )
        return float(self.entry.get_prices(datetime.now(UTC)).calc_price(usage)["total_price"])


def price_of(model: Model) -> Price | None:
    if model.price is not None:
        return _Configured(model.price)
    if urlsplit(model.base_url).scheme != "https":
        return None
    return _listed(model.base_url, model.name)


@cache
def _listed(url: str, name: str) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    for provider in snapshot.providers:
        if provider.id in _SELF_NAMED or not _serves(provider.api_pattern, url):
            continue
        entry = provider.find_model(name.lower(), all_providers=snapshot.providers)
        if entry is not None and entry.get_prices(datetime.now(UTC)).input_mtok is not None:
            return _Listed(entry)
    return None


def _serves(pattern: str, url: str) -> bool:
    """The library's patterns are prefixes, which api.openai.com.example.org would match too."""
    found = re.match(pattern, url)
    if found is None:
        return False
    rest_of_host = f"https://{urlsplit(url).hostname}"[found.end() :]
    return not rest_of_host or (found[0].endswith(".") and "." not in rest_of_host)
