from pathlib import Path

import pytest

from pytest_agentbench.core.config import Config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import ModelTraits
from pytest_agentbench.models.aliases import ALIASES
from pytest_agentbench.models.spec import Model, resolve_model

KEYS = {alias["api_key_env"]: f"key-of-{label}" for label, alias in ALIASES.items()}


def resolve(label, table=None, **environ):
    config = Config(Path(), models={} if table is None else {label: table})
    return resolve_model(label, config, KEYS | environ)


def test_an_alias_needs_only_its_key():
    url = "https://api.openai.com/v1"
    traits = ModelTraits(922_000, 128_000, images=True, reasoning_effort="medium")
    assert resolve("gpt") == Model(
        "gpt", "openai-responses", "gpt-5.5", url, "key-of-gpt", traits=traits
    )
    with pytest.raises(ConfigError, match="Set ZAI_API_KEY"):
        resolve("glm", ZAI_API_KEY="")


def test_a_table_overrides_only_its_own_keys():
    model = resolve("glm", {"name": "glm-5"})
    assert (model.name, model.api_key) == ("glm-5", "key-of-glm")
    assert model.base_url == resolve("glm").base_url


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.z.ai/api/coding/paas/v4", "key-of-glm"),
        ("HTTPS://API.Z.AI:443", "key-of-glm"),
        ("http://api.z.ai/api/paas/v4", None),
        ("https://api.z.ai:8443/v4", None),
        ("https://api.z.ai.a.test/v4", None),
        ("https://a.test/api.z.ai/v4", None),
    ],
)
def test_the_key_follows_a_new_url_only_on_the_same_host(url, key):
    assert resolve("glm", {"base_url": url}).api_key == key
    assert resolve("glm", {"base_url": url, "api_key_env": "ZAI_API_KEY"}).api_key == "key-of-glm"


@pytest.mark.parametrize(("label", "provider"), [("gpt", "OPENAI"), ("opus", "ANTHROPIC")])
def test_a_key_that_is_set_for_another_host_is_not_sent_to_the_provider(label, provider):
    variable, home = f"{provider}_BASE_URL", ALIASES[label]["base_url"]
    with pytest.raises(ConfigError, match=f"{variable} names another host"):
        resolve(label, **{variable: "https://a.test"})
    assert resolve(label, **{variable: home}) == resolve(label)
    own = resolve(label, {"api_key_env": "OWN"}, OWN="own", **{variable: "https://a.test"})
    assert (own.base_url, own.api_key) == (home, "own")


def test_misspelt_aliases():
    with pytest.raises(ConfigError, match="Did you mean 'gemini'"):
        resolve("gemni")
    with pytest.raises(ConfigError, match=r"needs a base_url\. Did you mean 'gemini'"):
        resolve("gemni", {"name": "other"})
