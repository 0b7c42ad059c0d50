import json
from concurrent.futures import ThreadPoolExecutor

import anthropic
import openai
import pytest

from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall

USER = {"role": "user", "content": "go"}
CALLS = [ToolCall("bash", {"command": "echo 表"}), ToolCall("stop")]
SCRIPT = [Reply("Looking.", CALLS, input_tokens=90, cached_tokens=60, output_tokens=7), "Done."]


def chat(model, key=None):
    http = openai.DefaultHttpxClient(trust_env=False)
    key = key or model.api_key
    return openai.OpenAI(
        base_url=model.url, api_key=key, max_retries=0, http_client=http
    ).chat.completions


@pytest.mark.parametrize("stream", [False, True])
def test_a_conversation_through_the_openai_sdk(stream):
    ask = {"model": "m", "tools": [{"type": "function", "function": {"name": "bash"}}]}
    with ScriptedModel(SCRIPT) as model:
        client = chat(model)
        if stream:
            options = {"include_usage": True}
            with client.stream(messages=[USER], stream_options=options, **ask) as events:
                first = events.get_final_completion()
        else:
            first = client.create(messages=[USER], **ask)
        message = first.choices[0].message
        result = {"role": "tool", "content": [{"type": "text", "text": "result"}]}
        results = [result | {"tool_call_id": call.id} for call in message.tool_calls]
        second = client.create(messages=[USER, message, *results], **ask)
    functions = [call.function for call in message.tool_calls]
    assert [ToolCall(one.name, json.loads(one.arguments)) for one in functions] == CALLS
    assert (first.usage.total_tokens, first.usage.prompt_tokens_details.cached_tokens) == (97, 60)
    assert second.choices[0].message.content == "Done."
    last = model.requests[-1]
    assert (last.turn, last.tools, last.text) == (1, ["bash"], "go\nLooking.\nresult\nresult")
    assert last.headers["Authorization"] == last.headers.get("authorization")


def test_a_stream_has_usage_only_when_asked():
    with ScriptedModel(["hi"]) as model:
        chunks = list(chat(model).create(model="m", messages=[USER], stream=True))
    assert {chunk.usage for chunk in chunks} == {None}


def test_the_anthropic_sdk():
    with ScriptedModel(SCRIPT) as model:
        client = anthropic.Anthropic(
            base_url=model.env["ANTHROPIC_BASE_URL"],
            api_key=model.env["ANTHROPIC_API_KEY"],
            http_client=anthropic.DefaultHttpxClient(trust_env=False),
        )
        message = client.messages.create(model="m", max_tokens=9, system="rules", messages=[USER])
    assert message.content[0].text == "Looking."
    assert [ToolCall(block.name, block.input) for block in message.content[1:]] == CALLS
    assert (message.usage.input_tokens, message.usage.cache_read_input_tokens) == (30, 60)
    assert model.requests[0].text == "rules\ngo"


def test_failures():
    with ScriptedModel([Failure(429, retry_after=3)]) as model:
        with pytest.raises(openai.RateLimitError) as caught:
            chat(model).create(model="m", messages=[USER])
        with pytest.raises(openai.AuthenticationError):
            chat(model, "wrong").create(model="m", messages=[USER])
        with pytest.raises(openai.BadRequestError, match="no reply for turn 1"):
            chat(model).create(model="m", messages=[USER, {"role": "assistant", "content": "x"}])
    assert caught.value.response.headers["Retry-After"] == "3"


def test_a_scripts_own_bug_is_raised_in_the_test():
    with (
        pytest.raises(ZeroDivisionError),
        ScriptedModel(lambda request: 1 / 0) as model,
        pytest.raises(openai.BadRequestError),
    ):
        chat(model).create(model="m", messages=[USER])


def test_many_conversations_at_once():
    def ask(number):
        messages = [{"role": "user", "content": str(number)}]
        return int(client.create(model="m", messages=messages).choices[0].message.content)

    with ScriptedModel(lambda request: request.text) as model, ThreadPoolExecutor(25) as pool:
        client = chat(model)
        assert list(pool.map(ask, range(50))) == list(range(50))
