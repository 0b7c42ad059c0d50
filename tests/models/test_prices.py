import random
from pathlib import Path

import pytest

from pytest_agentbench.core.config import Config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.models.aliases import ALIASES
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.spec import Model, resolve_model
from pytest_agentbench.results.record import Tokens

CALL = Tokens(input=10_000, cached=6_000, cache_write=3_000, output=500, total=10_500)


def price(label, **table):
    keys = {alias["api_key_env"]: "key" for alias in ALIASES.values()}
    model = resolve_model(label, Config(Path(), models={label: table}), keys)
    assert model in {model}
    return price_of(model)


def test_a_configured_price_wins_and_each_token_is_paid_once():
    rates = {"input": 2, "output": 10, "cached": 0, "cache_write": 3}
    assert price("opus", price=rates).cost(CALL) == pytest.approx(0.002 + 0.009 + 0.005)


def test_the_cache_costs_as_much_as_other_input_unless_it_has_a_price():
    local = price("local", base_url="http://127.0.0.1:1", price={"input": 2, "output": 10})
    assert local.cost(CALL) == pytest.approx(0.02 + 0.005)


def test_a_price_that_no_budget_could_stop_is_refused():
    with pytest.raises(ConfigError, match="not nan or inf"):
        price("opus", price={"input": float("nan"), "output": 1})


def test_a_listed_price_has_cache_reads_and_writes():
    expected = (1_000 * 5 + 6_000 * 0.5 + 3_000 * 6.25 + 500 * 25) / 1e6
    assert price("opus").cost(CALL) == pytest.approx(expected)


def test_a_long_prompt_pays_the_higher_tier():
    cost = price("gemini").cost
    assert cost(Tokens(input=100_000, output=1_000)) == pytest.approx(0.2 + 0.012)
    assert cost(Tokens(input=300_000, output=1_000)) == pytest.approx(1.2 + 0.018)


@pytest.mark.parametrize("label", ALIASES)
def test_every_alias_prices_any_counts(label):
    cost, numbers = price(label).cost, random.Random(1)
    assert cost(Tokens()) == 0
    assert cost(Tokens(input=1000, cache_write=1000)) >= cost(Tokens(input=1000)) > 0
    for _ in range(30):
        assert cost(Tokens(*(numbers.randrange(1, 400_000) for _ in range(5)))) > 0


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("http://127.0.0.1:8000/v1", "gpt-5.5"),
        ("https://a.test/v1", "gpt-5.5"),
        ("https://api.openai.com.a.test/v1", "gpt-5.5"),
        ("https://api.openai.community/v1", "gpt-5.5"),
        ("https://mine.openai.azure.com/openai/v1", "gpt-5.5"),
        ("https://api.openai.com/v1", "my-own-model"),
        ("https://api.deepseek.com", "gpt-5.5"),
    ],
)
def test_a_famous_name_elsewhere_has_no_price(url, name):
    assert price_of(Model("m", "openai-chat", name, url)) is None
