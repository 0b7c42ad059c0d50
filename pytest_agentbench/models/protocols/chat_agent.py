"""An agent that speaks Chat Completions."""

from __future__ import annotations

import json
import time
from functools import cached_property
from typing import Any

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, mapping
from pytest_agentbench.models.protocols.chat import DONE
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Reasoning,
    Stop,
    Text,
    Tool,
    ToolResult,
    ToolUse,
    Untranslatable,
    blocks,
    calls_of,
    new_id,
    present,
    text_of,
)
from pytest_agentbench.results.record import Tokens

_FINISHES = {"end": "stop", "tools": "tool_calls", "length": "length", "refusal": "content_filter"}


def read_request(body: Json) -> Conversation:
    if body.get("n") not in (None, 1) or body.get("functions"):
        raise Untranslatable("n above 1, or functions in place of tools")
    stop, choice = body.get("stop"), body.get("tool_choice")
    result = Conversation(
        serial=body.get("parallel_tool_calls") is False,
        max_tokens=body.get("max_completion_tokens") or body.get("max_tokens"),
        stop=[stop] if isinstance(stop, str) else stop or None,
        effort=body.get("reasoning_effort"),
        choice=choice if isinstance(choice, str) else None,
        forced=mapping(mapping(choice).get("function")).get("name"),
    )
    if (form := mapping(body.get("response_format"))).get("type", "text") != "text":
        result.json_format = mapping(form.get("json_schema"))
    for tool in body.get("tools") or ():
        if not (spec := tool.get("function")):
            raise Untranslatable(f"a tool of type {tool.get('type')!r}")
        described = (spec.get("description") or "", spec.get("parameters") or {})
        result.tools.append(Tool(spec["name"], *described, strict=bool(spec.get("strict"))))
    for message in body["messages"]:
        parts = _parts(message.get("content"))
        if message["role"] == "tool":
            result.add("user", [ToolResult(message["tool_call_id"], parts)])
            continue
        for call in message.get("tool_calls") or ():
            function = call["function"]
            parts.append(ToolUse(call["id"], function["name"], function.get("arguments") or "{}"))
        result.add(message["role"], parts)
    return result


def _parts(content: Any) -> list[Part]:
    parts: list[Part] = []
    for block in blocks(content):
        kind = block["type"]
        if kind in ("text", "refusal"):
            parts.append(Text(block[kind], present(cache_control=block.get("cache_control"))))
        elif kind == "image_url":
            parts.append(MediaPart(mapping(block[kind]).get("url") or block[kind]))
        elif kind == "file" and "file_data" in block[kind]:
            parts.append(
                MediaPart(block[kind]["file_data"], block[kind].get("filename") or "file.pdf")
            )
        else:
            raise Untranslatable(f"content of type {kind!r}")
    return parts


class ChatReplyWriter(sides.ReplyWriter):
    @cached_property
    def _head(self) -> Json:
        return {"id": new_id("chatcmpl-"), "created": int(time.time()), "model": self._model}

    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json:
        thought = "".join(part.text for part in parts if isinstance(part, Reasoning))
        calls = [_call(call) for call in calls_of(parts)]
        message = {"role": "assistant", "content": text_of(parts, "") or (None if calls else "")}
        more = present(reasoning_content=thought or None, tool_calls=calls or None)
        choice = {"index": 0, "message": message | more, "finish_reason": _FINISHES[stop]}
        return {**self._head, "object": "chat.completion", "choices": [choice], **_usage(usage)}

    def opening(self, usage: Tokens) -> str:
        return self._delta({"role": "assistant", "content": ""})

    def piece(self, piece: sides.Piece) -> str:
        return self._delta(
            {"content" if isinstance(piece, Text) else "reasoning_content": piece.text}
        )

    def keep_alive(self) -> str:
        return self._delta({})

    def closing(self, calls: list[ToolUse], stop: Stop, usage: Tokens) -> str:
        listed = [{"index": index, **_call(call)} for index, call in enumerate(calls)]
        text = "".join(self._delta({"tool_calls": [call]}) for call in listed)
        text += self._delta({}, _FINISHES[stop])
        if mapping(self._body.get("stream_options")).get("include_usage"):
            text += self._chunk(choices=[], **_usage(usage))
        return text + DONE

    def _delta(self, delta: Json, finish: str | None = None) -> str:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: object) -> str:
        return (
            f"data: {json.dumps({**self._head, 'object': 'chat.completion.chunk', **fields})}\n\n"
        )


def _call(call: ToolUse) -> Json:
    function = {"name": call.name, "arguments": call.arguments or "{}"}
    return {"id": call.id, "type": "function", "function": function}


def _usage(usage: Tokens) -> Json:
    details = {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write}
    counts = {"prompt_tokens": usage.input, "completion_tokens": usage.output}
    return {"usage": {**counts, "total_tokens": usage.total, "prompt_tokens_details": details}}
