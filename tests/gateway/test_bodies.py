import json

import pytest

from pytest_agentbench.gateway.gateway import Gateway
from pytest_agentbench.gateway.host_port import host_port
from pytest_agentbench.gateway.plain_chat import complete
from pytest_agentbench.testing import ScriptedModel
from tests.support.endpoints import model_at


@pytest.mark.parametrize("text", ['库存 "€" \U0001f600\0', "half an emoji: \ud83d"])
def test_a_request_reaches_the_model_with_its_values_unchanged(text):
    body = {"model": "real-name", "messages": [{"role": "user", "content": text}]}
    body |= {"seed": 10**30 + 1, "temperature": 1.0, "top_p": 1e-7}
    with (
        ScriptedModel(["Hi."]) as model,
        Gateway(model_at(model.url, model.api_key), print) as gateway,
        host_port(gateway.accept) as url,
    ):
        assert complete(url, gateway.token, body)[0] == 200
    assert json.dumps(model.requests[0].body) == json.dumps(body)
