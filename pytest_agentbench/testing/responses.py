"""A scripted reply, as the Responses API spells it."""

from __future__ import annotations

import json
from collections.abc import Iterator

from pytest_agentbench.testing.script import Reply, Request
from pytest_agentbench.testing.wire import Json, cache_details, event, halves

ENCRYPTED = "c2NyaXB0ZWQ="

_Step = tuple[str, Json]


def whole(request: Request, reply: Reply) -> Json:
    return {
        "id": f"resp_{request.turn}",
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "model": request.body.get("model"),
        "output": list(_items(request, reply)),
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cache_write_tokens": 0} | cache_details(reply),
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def events(request: Request, response: Json) -> Iterator[str]:
    for number, (kind, fields) in enumerate(_steps(response)):
        yield event({"type": f"response.{kind}", "sequence_number": number, **fields})


def reasoning_item(request: Request, text: str) -> Json:
    summary = [{"type": "summary_text", "text": text}]
    item: Json = {"type": "reasoning", "id": f"rs_{request.turn}", "summary": summary}
    if "reasoning.encrypted_content" in (request.body.get("include") or ()):
        item["encrypted_content"] = ENCRYPTED
    return item


def _items(request: Request, reply: Reply) -> Iterator[Json]:
    turn = request.turn
    if reply.reasoning:
        yield reasoning_item(request, reply.reasoning)
    if reply.text or not reply.tool_calls:
        yield {
            "type": "message",
            "id": f"msg_{turn}",
            "role": "assistant",
            "status": "completed",
            "content": [{"type": "output_text", "text": reply.text, "annotations": []}],
        }
    for index, call in enumerate(reply.tool_calls):
        yield {
            "type": "function_call",
            "id": f"fc_{turn}_{index}",
            "call_id": f"call_{turn}_{index}",
            "name": call.name,
            "arguments": json.dumps(dict(call.arguments)),
            "status": "completed",
        }


def _steps(response: Json) -> Iterator[_Step]:
    opening: Json = response | {"status": "in_progress", "output": [], "usage": None}
    yield "created", {"response": opening}
    yield "in_progress", {"response": opening}
    for index, item in enumerate(response["output"]):
        empty, steps = _pieces(item)
        yield "output_item.added", {"output_index": index, "item": item | empty}
        for kind, fields in steps:
            yield kind, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}


def _pieces(item: Json) -> tuple[Json, list[_Step]]:
    """The fields that start empty, and the events that fill them."""
    if item["type"] == "reasoning":
        names = ("reasoning_summary_part", "reasoning_summary_text")
        steps = _part(item["summary"][0], *names, {"summary_index": 0}) if item["summary"] else []
        return {"summary": []}, steps
    if item["type"] == "message":
        where = {"content_index": 0, "logprobs": []}
        steps = _part(item["content"][0], "content_part", "output_text", where)
        return {"content": [], "status": "in_progress"}, steps
    steps = [("function_call_arguments.delta", {"delta": p}) for p in halves(item["arguments"])]
    done = {"name": item["name"], "arguments": item["arguments"]}
    steps.append(("function_call_arguments.done", done))
    return {"arguments": "", "status": "in_progress"}, steps


def _part(part: Json, outer: str, inner: str, where: Json) -> list[_Step]:
    return [
        (f"{outer}.added", where | {"part": part | {"text": ""}}),
        *((f"{inner}.delta", where | {"delta": piece}) for piece in halves(part["text"])),
        (f"{inner}.done", where | {"text": part["text"]}),
        (f"{outer}.done", where | {"part": part}),
    ]
