from contextlib import closing

import pytest

from pytest_agentbench.models.client import JsonClient
from pytest_agentbench.testing import ScriptedModel
from tests.support.endpoints import model_at

PROTOCOLS = pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses", "anthropic"])


def headers_sent(model, protocol):
    with closing(JsonClient(model_at(model.url, model.api_key, protocol))) as client:
        assert client.ask("rules", [{"role": "user", "content": "Well?"}], {}).text == "{}"
    return model.requests[0].headers


@PROTOCOLS
def test_headers_meant_for_a_provider_reach_no_other_host(monkeypatch, protocol):
    custom = "X-Relay-Key: private\nauthorization: Bearer private\nx-api-key: private"
    for provider in ("OPENAI", "ANTHROPIC"):
        monkeypatch.delenv(f"{provider}_BASE_URL", raising=False)
        monkeypatch.setenv(f"{provider}_CUSTOM_HEADERS", custom)
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private")
    with ScriptedModel(["{}"]) as model:
        assert "private" not in str(headers_sent(model, protocol))


@PROTOCOLS
def test_they_reach_the_host_that_the_environment_names(monkeypatch, protocol):
    with ScriptedModel(["{}"]) as model:
        for provider in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{provider}_BASE_URL", model.env[f"{provider}_BASE_URL"])
            monkeypatch.setenv(f"{provider}_CUSTOM_HEADERS", "X-Relay-Key: private")
        assert headers_sent(model, protocol)["x-relay-key"] == "private"
