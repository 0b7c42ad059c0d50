"""A scripted reply, as Chat Completions spells it."""

from __future__ import annotations

import json
from collections.abc import Iterator

from pytest_agentbench.testing.script import Reply, Request
from pytest_agentbench.testing.wire import Json, cache_details, event, halves


def whole(request: Request, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.tool_calls:
        message |= {"content": reply.text or None, "tool_calls": _chat_calls(request, reply)}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
    return _envelope(request, "chat.completion") | {"choices": [choice], "usage": _usage(reply)}


def events(request: Request, completion: Json) -> Iterator[str]:
    [whole_choice] = completion["choices"]
    message = whole_choice["message"]
    envelope = _envelope(request, "chat.completion.chunk")

    def chunk(delta: Json, finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return event(envelope | {"choices": [choice]})

    yield chunk({"role": "assistant", "content": ""})
    for piece in halves(message.get("reasoning_content", "")):
        yield chunk({"reasoning_content": piece})
    for piece in halves(message["content"] or ""):
        yield chunk({"content": piece})
    for index, call in enumerate(message.get("tool_calls", ())):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield chunk({"tool_calls": [opening]})
        for piece in halves(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, whole_choice["finish_reason"])
    if "usage" in completion and (request.body.get("stream_options") or {}).get("include_usage"):
        yield event(envelope | {"choices": [], "usage": completion["usage"]})
    yield "data: [DONE]\n\n"


def _envelope(request: Request, kind: str) -> Json:
    name = request.body.get("model")
    return {"id": f"chatcmpl-{request.turn}", "object": kind, "created": 0, "model": name}


def _chat_calls(request: Request, reply: Reply) -> list[Json]:
    return [
        {
            "id": f"call_{request.turn}_{index}",
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(dict(call.arguments))},
        }
        for index, call in enumerate(reply.tool_calls)
    ]


def _finish_reason(reply: Reply) -> str:
    return "tool_calls" if reply.tool_calls else "stop"


def _usage(reply: Reply) -> Json:
    return {
        "prompt_tokens": reply.input_tokens,
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
        "prompt_tokens_details": cache_details(reply),
    }
