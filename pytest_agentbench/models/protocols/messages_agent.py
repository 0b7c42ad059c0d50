"""An agent that speaks Anthropic Messages."""

from __future__ import annotations

import json
from typing import Any

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, mapping, named_event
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
    new_id,
)
from pytest_agentbench.models.protocols.thinking import effort_for
from pytest_agentbench.results.record import Tokens

_STOPS = {"end": "end_turn", "tools": "tool_use", "length": "max_tokens", "refusal": "refusal"}
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
# Clients drop thinking that has no signature. The model's real one stays in the gateway.
_SIGNATURE = "YWdlbnRiZW5jaA=="


def read_request(body: Json) -> Conversation:
    choice, output = mapping(body.get("tool_choice")), mapping(body.get("output_config"))
    form = mapping(output.get("format") or body.get("output_format"))
    result = Conversation(
        choice=_CHOICES.get(choice.get("type", "")),
        forced=choice.get("name"),
        serial=bool(choice.get("disable_parallel_tool_use")),
        max_tokens=body.get("max_tokens"),
        stop=body.get("stop_sequences") or None,
        effort=_effort(mapping(body.get("thinking")), output.get("effort")),
        json_format={"schema": form["schema"]} if form else None,
    )
    for tool in body.get("tools") or ():
        if "input_schema" in tool:
            result.tools.append(
                Tool(tool["name"], tool.get("description") or "", tool["input_schema"])
            )
        else:
            result.dropped_tools.append(tool["type"])
    result.add("system", _parts(body.get("system")))
    for message in body["messages"]:
        result.add(message["role"], _parts(message["content"]))
    return result


def _effort(thinking: Json, effort: str | None) -> str | None:
    if thinking.get("type") in (None, "disabled"):
        return None
    if not effort and (budget := thinking.get("budget_tokens")):
        return effort_for(budget)
    return effort


def _parts(content: Any) -> list[Part]:
    parts: list[Part] = []
    for block in blocks(content):
        kind = block["type"]
        if kind == "text":
            parts.append(Text(block["text"]))
        elif kind in ("image", "document"):
            parts += _media(block["source"], "document.pdf" if kind == "document" else None)
        elif kind == "thinking":
            parts.append(Reasoning(block["thinking"]))
        elif kind == "tool_use":
            arguments = json.dumps(block["input"], ensure_ascii=False)
            parts.append(ToolUse(block["id"], block["name"], arguments))
        elif kind == "tool_result":
            flag: list[Part] = [Text("The tool failed.")] if block.get("is_error") else []
            parts.append(ToolResult(block["tool_use_id"], flag + _parts(block.get("content"))))
        elif kind == "tool_reference":
            parts.append(Text(f"The tool {block['tool_name']} is available."))
        elif kind != "redacted_thinking":
            raise Untranslatable(f"content of type {kind!r}")
    return parts


def _media(source: Json, filename: str | None) -> list[Part]:
    kind = source["type"]
    if kind == "base64":
        return [MediaPart(f"data:{source['media_type']};base64,{source['data']}", filename)]
    if kind == "url":
        return [MediaPart(source["url"], filename)]
    if kind in ("text", "content"):
        return _parts(source.get("data") or source.get("content"))
    raise Untranslatable(f"a source of type {kind!r}")


class MessagesReplyWriter(sides.ReplyWriter):
    _index = -1
    _open: type | None = None

    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json:
        return {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self._model,
            "content": [_block(part) for part in parts],
            "stop_reason": _STOPS[stop],
            "stop_sequence": None,
            "usage": _usage(usage),
        }

    def opening(self, usage: Tokens) -> str:
        message = self.whole([], "end", usage) | {"stop_reason": None}
        return named_event("message_start", message=message)

    def piece(self, piece: sides.Piece) -> str:
        kind = "text" if isinstance(piece, Text) else "thinking"
        text = ""
        if self._open is not type(piece):
            empty = {"type": kind, kind: ""} | ({"signature": ""} if kind == "thinking" else {})
            text = self._start(type(piece), empty)
        return text + self._delta({"type": f"{kind}_delta", kind: piece.text})

    def keep_alive(self) -> str:
        return named_event("ping")

    def closing(self, calls: list[ToolUse], stop: Stop, usage: Tokens) -> str:
        text = ""
        for call in calls:
            text += self._start(ToolUse, _block(call) | {"input": {}})
            text += self._delta(
                {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
            )
        delta = {"stop_reason": _STOPS[stop], "stop_sequence": None}
        text += self._stop() + named_event("message_delta", delta=delta, usage=_usage(usage))
        return text + named_event("message_stop")

    def _start(self, kind: type, block: Json) -> str:
        text = self._stop()
        self._open, self._index = kind, self._index + 1
        return text + named_event("content_block_start", index=self._index, content_block=block)

    def _delta(self, delta: Json) -> str:
        return named_event("content_block_delta", index=self._index, delta=delta)

    def _stop(self) -> str:
        if self._open is None:
            return ""
        signature = {"type": "signature_delta", "signature": _SIGNATURE}
        text = self._delta(signature) if self._open is Reasoning else ""
        return text + named_event("content_block_stop", index=self._index)


def _block(part: Part) -> Json:
    if isinstance(part, ToolUse):
        return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.input}
    if isinstance(part, Reasoning):
        return {"type": "thinking", "thinking": part.text, "signature": _SIGNATURE}
    assert isinstance(part, Text)
    return {"type": "text", "text": part.text}


def _usage(usage: Tokens) -> Json:
    return {
        "input_tokens": usage.input - usage.cached - usage.cache_write,
        "cache_read_input_tokens": usage.cached,
        "cache_creation_input_tokens": usage.cache_write,
        "output_tokens": usage.output,
    }
