"""A scripted reply, as Anthropic Messages spells it."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterator

from pytest_agentbench.testing.script import Reply, Request
from pytest_agentbench.testing.wire import Json, event, halves

SIGNATURE = "c2NyaXB0ZWQ="


def whole(request: Request, reply: Reply) -> Json:
    content: list[Json] = []
    if reply.reasoning:
        content.append({"type": "thinking", "thinking": reply.reasoning, "signature": SIGNATURE})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    for index, call in enumerate(reply.tool_calls):
        block = {"type": "tool_use", "id": f"toolu_{request.turn}_{index}", "name": call.name}
        content.append({**block, "input": dict(call.arguments)})
    return {
        # Claude Code merges messages that share an id.
        "id": f"msg_{secrets.token_hex(12)}",
        "type": "message",
        "role": "assistant",
        "model": request.body.get("model"),
        "content": content,
        "stop_reason": "tool_use" if reply.tool_calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens - reply.cached_tokens - reply.cache_write_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "cache_creation_input_tokens": reply.cache_write_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


def events(request: Request, message: Json) -> Iterator[str]:
    opening: Json = message | {"content": [], "stop_reason": None}
    closing: Json = {"delta": {"stop_reason": message["stop_reason"], "stop_sequence": None}}
    if usage := message.get("usage"):
        # The last count of output tokens replaces the first. A client that adds them is wrong.
        opening["usage"] = usage | {"output_tokens": min(1, usage["output_tokens"])}
        closing["usage"] = {"output_tokens": usage["output_tokens"]}
    yield event({"type": "message_start", "message": opening})
    yield event({"type": "ping"})
    for index, block in enumerate(message["content"]):
        empty, deltas = _pieces(block)
        yield event({"type": "content_block_start", "index": index, "content_block": block | empty})
        for delta in deltas:
            yield event({"type": "content_block_delta", "index": index, "delta": delta})
        yield event({"type": "content_block_stop", "index": index})
    yield event({"type": "message_delta", **closing})
    yield event({"type": "message_stop"})


def _pieces(block: Json) -> tuple[Json, list[Json]]:
    """The fields that start empty, and the deltas that fill them."""
    kind = block["type"]
    if kind == "tool_use":
        pieces = ["", *halves(json.dumps(block["input"]))]
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": p} for p in pieces]
    deltas = [{"type": f"{kind}_delta", kind: piece} for piece in halves(block[kind])]
    if kind == "text":
        return {"text": ""}, deltas
    signature = {"type": "signature_delta", "signature": SIGNATURE}
    return {"thinking": "", "signature": ""}, [*deltas, signature]
