"""A scripted reply, as each protocol spells it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pytest_agentbench.testing.script import Reply, Request

Json = dict[str, Any]


def error(status: int, message: str) -> Json:
    """One shape that the clients of both protocols read."""
    kinds = {401: "authentication_error", 429: "rate_limit_error"}
    kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def chat_completion(request: Request, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.tool_calls:
        message |= {"content": reply.text or None, "tool_calls": _chat_calls(request, reply)}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
    return _envelope(request, "chat.completion") | {"choices": [choice], "usage": _usage(reply)}


def chat_events(request: Request, reply: Reply) -> Iterator[str]:
    envelope = _envelope(request, "chat.completion.chunk")

    def event(delta: Json, finish_reason: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return json.dumps(envelope | {"choices": [choice]})

    yield event({"role": "assistant", "content": ""})
    for piece in _halves(reply.text):
        yield event({"content": piece})
    for index, call in enumerate(_chat_calls(request, reply)):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield event({"tool_calls": [opening]})
        for piece in _halves(call["function"]["arguments"]):
            yield event({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield event({}, _finish_reason(reply))
    if (request.body.get("stream_options") or {}).get("include_usage"):
        yield json.dumps(envelope | {"choices": [], "usage": _usage(reply)})
    yield "[DONE]"


def anthropic_message(request: Request, reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    for index, call in enumerate(reply.tool_calls):
        block = {"type": "tool_use", "id": f"toolu_{request.turn}_{index}", "name": call.name}
        content.append({**block, "input": dict(call.arguments)})
    return {
        "id": f"msg_{request.turn}",
        "type": "message",
        "role": "assistant",
        "model": request.body.get("model"),
        "content": content,
        "stop_reason": "tool_use" if reply.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens - reply.cached_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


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
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
    }


def _halves(text: str) -> list[str]:
    """Two pieces, so that a client has to join them as it must with a real model."""
    middle = len(text) // 2
    return [piece for piece in (text[:middle], text[middle:]) if piece]
