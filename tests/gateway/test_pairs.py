"""The providers' own SDKs as agents, on a model of each protocol."""

import json

import anthropic
import openai
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState

from pytest_agentbench.results.record import Tokens
from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall
from tests.support.endpoints import in_order
from tests.support.gateway_agent import agent_of, sdk_of

PROTOCOLS = ("openai-chat", "openai-responses", "anthropic")
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
PNG = "iVBORw0KGgo="
URL = f"data:image/png;base64,{PNG}"
CALLS = [ToolCall("bash", {"command": "echo 你"}), ToolCall("bash", {})]
FIRST = Reply("你好", CALLS, 900, 600, 50, reasoning="Let me see.", cache_write_tokens=100)

pytestmark = [
    pytest.mark.parametrize("ours", PROTOCOLS),
    pytest.mark.parametrize("theirs", PROTOCOLS),
    pytest.mark.parametrize("stream", [False, True]),
]


def chat_turn(client, history, stream):
    tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
    ask = {"model": "x", "messages": history, "tools": tools}
    if stream:
        state = ChatCompletionStreamState()
        options = {"stream": True, "stream_options": {"include_usage": True}}
        for chunk in client.chat.completions.create(**ask, **options):
            state.handle_chunk(chunk)
        reply = state.current_completion_snapshot
    else:
        reply = client.chat.completions.create(**ask)
    message = reply.choices[0].message
    calls = message.tool_calls or []
    assert reply.choices[0].finish_reason == ("tool_calls" if calls else "stop")
    history.append(message.model_dump(exclude_none=True))
    history += [{"role": "tool", "tool_call_id": call.id, "content": "output"} for call in calls]
    history.append({"role": "user", "content": [{"type": "image_url", "image_url": {"url": URL}}]})
    inputs = [json.loads(call.function.arguments) for call in calls]
    return (
        message.content,
        getattr(message, "reasoning_content", ""),
        inputs,
        reply.usage.total_tokens,
    )


def responses_turn(client, history, stream):
    ask = {
        "model": "x",
        "input": history,
        "tools": [{"type": "function", "name": "bash", "parameters": SCHEMA}],
    }
    if stream:
        with client.responses.stream(**ask) as events:
            said = [event.delta for event in events if event.type == "response.output_text.delta"]
            reply = events.get_final_response()
        assert "".join(said) == reply.output_text
    else:
        reply = client.responses.create(**ask)
    calls = [item for item in reply.output if item.type == "function_call"]
    output = [{"type": "input_text", "text": "output"}, {"type": "input_image", "image_url": URL}]
    history += [item.model_dump(exclude_none=True) for item in reply.output]
    history += [
        {"type": "function_call_output", "call_id": one.call_id, "output": output} for one in calls
    ]
    thought = "".join(one.summary[0].text for one in reply.output if one.type == "reasoning")
    inputs = [json.loads(call.arguments) for call in calls]
    return reply.output_text, thought, inputs, reply.usage.total_tokens


def messages_turn(client, history, stream):
    ask = {"model": "x", "messages": history, "max_tokens": 999}
    ask["tools"] = [{"name": "bash", "input_schema": SCHEMA}]
    if stream:
        with client.messages.stream(**ask) as events:
            reply = events.get_final_message()
    else:
        reply = client.messages.create(**ask)
    calls = [block for block in reply.content if block.type == "tool_use"]
    assert reply.stop_reason == ("tool_use" if calls else "end_turn")
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
    content = [{"type": "text", "text": "output"}, image]
    results = [{"type": "tool_result", "tool_use_id": one.id, "content": content} for one in calls]
    history.append(
        {
            "role": "assistant",
            "content": [one.model_dump(exclude_none=True) for one in reply.content],
        }
    )
    history.append({"role": "user", "content": results})
    text, thought = (
        "".join(getattr(one, name, "") for one in reply.content) for name in ("text", "thinking")
    )
    total = sum(value for value in reply.usage.model_dump().values() if isinstance(value, int))
    return text, thought, [call.input for call in calls], total


TURNS = dict(zip(PROTOCOLS, (chat_turn, responses_turn, messages_turn), strict=True))


def test_two_turns_with_reasoning_parallel_calls_and_an_image(ours, theirs, stream):
    script = in_order(Failure(529), FIRST, "Done.")
    with (
        ScriptedModel(script) as model,
        agent_of(model.url, model.api_key, 4, theirs) as agent,
        sdk_of(agent.gateway, ours) as client,
    ):
        history = [{"role": "user", "content": "go"}]
        first = TURNS[ours](client, history, stream)
        assert first == ("你好", "Let me see.", [{"command": "echo 你"}, {}], 950)
        assert len(agent.exchanges) == 1
        assert TURNS[ours](client, history, stream) == ("Done.", "", [], 15)
    last = model.requests[-1]
    assert (last.protocol, last.body["model"], list(last.tools)) == (theirs, "real-name", ["bash"])
    assert all(text in json.dumps(last.body) for text in (PNG, "Let me see.", "output"))
    assert agent.gateway.token not in str(last.headers)
    assert agent.gateway.tokens == Tokens(910, 600, 55, 965, cache_write=100)
    seen = [(one.protocol, one.status, one.streamed, one.tokens.total) for one in agent.exchanges]
    assert seen == [(ours, 200, stream, 950), (ours, 200, stream, 15)]
    assert (agent.gateway.calls, agent.gateway.failure) == (2, None)


def test_an_overlong_context_is_the_agents_own_and_an_outage_is_not(ours, theirs, stream):
    message = (
        "prompt is too long: 9 > 8" if theirs == "anthropic" else "maximum context length is 8"
    )
    with (
        ScriptedModel(in_order(Failure(400, message=message), Failure(401))) as model,
        agent_of(model.url, model.api_key, protocol=theirs) as agent,
        sdk_of(agent.gateway, ours) as client,
    ):
        errors, history = (openai.APIError, anthropic.APIError), [{"role": "user", "content": "go"}]
        with pytest.raises(errors, match=message) as caught:
            TURNS[ours](client, history, stream)
        if ours == "anthropic":
            assert caught.value.body["error"]["message"].startswith("prompt is too long")
        elif ours != theirs:
            assert caught.value.code == "context_length_exceeded"
        assert agent.gateway.failure is None
        with pytest.raises(errors, match="endpoint failed") as caught:
            TURNS[ours](client, history, stream)
    assert caught.value.body["type"] == ("error" if ours == "anthropic" else "server_error")
    assert "HTTP 401" in agent.gateway.failure
    assert [one.tokens for one in agent.exchanges] == [None]
