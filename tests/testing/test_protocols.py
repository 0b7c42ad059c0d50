import base64
import json
import urllib.error
import urllib.request

import anthropic
import openai
import pytest

from pytest_agentbench.testing import Reply, ScriptedModel, ToolCall

USER = {"role": "user", "content": "go"}
CALLS = [ToolCall("bash", {"command": "echo 表"}), ToolCall("stop")]
USAGE = {"input_tokens": 90, "cached_tokens": 60, "cache_write_tokens": 20, "output_tokens": 7}
SCRIPT = [Reply("Looking.", CALLS, reasoning="Hmm.", **USAGE), "Done."]
PICTURE = base64.b64encode(b"picture").decode()


def assert_second_turn(request, protocol):
    assert (request.protocol, request.turn, request.tools) == (protocol, 1, ["bash"])
    assert request.text == "rules\ngo\nLooking.\nresult\nresult"
    assert request.images == [b"picture"] * 2


@pytest.mark.parametrize("stream", [False, True])
def test_responses(stream):
    def ask(items):
        tools = [{"type": "function", "name": "bash", "parameters": {}}]
        options = {"model": "m", "instructions": "rules", "input": items, "tools": tools}
        if not stream:
            return client.responses.create(**options)
        with client.responses.stream(**options) as events:
            deltas = [event.delta for event in events if event.type.endswith("output_text.delta")]
            response = events.get_final_response()
        assert "".join(deltas) == response.output_text
        return response

    picture = {"type": "input_image", "image_url": f"data:image/png;base64,{PICTURE}"}
    output = [{"type": "input_text", "text": "result"}, picture]
    with ScriptedModel(SCRIPT) as model:
        http = openai.DefaultHttpxClient(trust_env=False)
        client = openai.OpenAI(base_url=model.url, api_key=model.api_key, http_client=http)
        first = ask("go")
        thought, _, *calls = first.output
        result = {"type": "function_call_output", "output": output}
        second = ask([USER, *first.output, *(result | {"call_id": one.call_id} for one in calls)])
    assert (thought.summary[0].text, second.output_text) == ("Hmm.", "Done.")
    assert [ToolCall(call.name, json.loads(call.arguments)) for call in calls] == CALLS
    details = first.usage.input_tokens_details
    assert (first.usage.total_tokens, details.cached_tokens, details.cache_write_tokens) == (
        97,
        60,
        20,
    )
    assert_second_turn(model.requests[-1], "openai-responses")


@pytest.mark.parametrize("beta", [False, True])
@pytest.mark.parametrize("stream", [False, True])
def test_messages(stream, beta):
    def ask(messages):
        tools = [{"name": "bash", "input_schema": {"type": "object"}}]
        options = {"model": "m", "max_tokens": 9, "system": "rules", "tools": tools}
        if not stream:
            return api.create(messages=messages, **options)
        with api.stream(messages=messages, **options) as events:
            return events.get_final_message()

    picture = {"type": "image", "source": {"type": "base64", "data": PICTURE}}
    result = {"type": "tool_result", "content": [{"type": "text", "text": "result"}, picture]}
    with ScriptedModel(SCRIPT) as model:
        client = anthropic.Anthropic(
            base_url=model.env["ANTHROPIC_BASE_URL"],
            api_key=model.api_key,
            http_client=anthropic.DefaultHttpxClient(trust_env=False),
        )
        api = client.beta.messages if beta else client.messages
        assert api.count_tokens(model="m", messages=[USER]).input_tokens == 1
        first = ask([USER])
        thought, _, *calls = first.content
        results = {"role": "user", "content": [result | {"tool_use_id": one.id} for one in calls]}
        second = ask([USER, {"role": "assistant", "content": first.content}, results])
    assert (thought.thinking, second.content[0].text) == ("Hmm.", "Done.")
    assert thought.signature
    assert [ToolCall(call.name, call.input) for call in calls] == CALLS
    usage = first.usage
    assert (usage.input_tokens, usage.output_tokens) == (10, 7)
    assert (usage.cache_read_input_tokens, usage.cache_creation_input_tokens) == (60, 20)
    assert len(model.requests) == 2
    assert_second_turn(model.requests[-1], "anthropic")


def post(path, body, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with ScriptedModel(lambda request: "hi") as model:
        headers["X-Api-Key"] = model.api_key
        request = urllib.request.Request(model.url + path, json.dumps(body).encode(), headers)
        try:
            response = opener.open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()


WITH_SYSTEM = {"max_tokens": 9, "messages": [USER, {"role": "system", "content": "Note."}]}
ORPHAN = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "x"}]}


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/messages", {"messages": [USER]}, "max_tokens"),
        ("/messages", WITH_SYSTEM, "role 'system'"),
        ("/messages", {"max_tokens": 9, "messages": [ORPHAN]}, "follows no tool call"),
        ("/chat/completions", {"messages": [{"role": "tool", "tool_call_id": "x"}]}, "follows no"),
        ("/responses", {"input": [{"type": "function_call_output", "call_id": "x"}]}, "follows no"),
        ("/responses", {"input": [{"type": "function_call", "call_id": "x"}]}, "no result"),
        ("/responses", {"input": "go", "previous_response_id": "x"}, "stores nothing"),
        ("/responses", {"messages": [USER]}, "input"),
        ("/responses", [], "input"),
    ],
)
def test_it_refuses_what_a_strict_endpoint_refuses(path, body, expected):
    status, text = post(path, body)
    assert status == 400 and expected in text


def test_a_beta_allows_system_messages():
    assert post("/messages?beta=true", WITH_SYSTEM, **{"anthropic-beta": "any"})[0] == 200
