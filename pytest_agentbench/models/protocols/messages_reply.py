"""Parsing and writing Anthropic Messages replies."""

from __future__ import annotations

import json

from pytest_agentbench.models.protocols.conversation import (
    Part,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    new_id,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    mapping,
    mappings,
    string,
)
from pytest_agentbench.models.protocols.replies import Piece, ReplyParser, ReplyWriter, content_part
from pytest_agentbench.models.protocols.sse import named_event
from pytest_agentbench.results.record import Tokens

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}
_STOP_REASONS = {
    "end": "end_turn",
    "tools": "tool_use",
    "length": "max_tokens",
    "refusal": "refusal",
}
# Clients drop thinking that has no signature. The model's real one stays in the gateway.
_SIGNATURE = "YWdlbnRiZW5jaA=="


class MessagesReplyParser(ReplyParser):
    def __init__(self, request: Json) -> None:
        super().__init__(request)
        self._parts: list[Part] = []
        self._open: dict[str, Part] = {}
        self._has_streamed_input: set[str] = set()

    @property
    def parts(self) -> list[Part]:
        return self._parts

    def whole(self, body: Json) -> None:
        self._parts = [_read_block(block) for block in mappings(body.get("content"))]
        self.stop = _STOPS.get(string(body.get("stop_reason")), "end")

    def feed(self, chunk: Json) -> list[Piece]:
        index, delta = str(chunk.get("index")), mapping(chunk.get("delta"))
        if chunk.get("type") == "content_block_start":
            started = self._open[index] = _read_block(mapping(chunk.get("content_block")))
            self._parts.append(started)
            return [started] if isinstance(started, Text | Reasoning) else []
        self.stop = _STOPS.get(string(delta.get("stop_reason")), self.stop)
        part = self._open.get(index)
        if isinstance(part, Text) and (text := string(delta.get("text"))):
            part.text += text
            return [Text(text)]
        if isinstance(part, Reasoning):
            for name in ("thinking", "signature"):
                if more := string(delta.get(name)):
                    part.original[name] = string(part.original.get(name)) + more
            part.text = string(part.original.get("thinking"))
            return [Reasoning(string(delta.get("thinking")))]
        if isinstance(part, ToolUse) and (text := string(delta.get("partial_json"))):
            part.arguments = (part.arguments if index in self._has_streamed_input else "") + text
            self._has_streamed_input.add(index)
        return []


def _read_block(block: Json) -> Part:
    kind = block.get("type")
    if kind in ("tool_use", "server_tool_use"):
        arguments = json.dumps(block.get("input") or {}, ensure_ascii=False)
        call = string(block.get("id")), string(block.get("name")), arguments
        return ToolUse(*call, kind="function" if kind == "tool_use" else "provider")
    if kind in ("thinking", "redacted_thinking"):
        return Reasoning(string(block.get("thinking")), block)
    return Text(string(block.get("text"))) if kind == "text" else content_part(block)


class MessagesReplyWriter(ReplyWriter):
    _index = -1
    _open: type | None = None

    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json:
        return {
            "id": new_id("msg_"),
            "type": "message",
            "role": "assistant",
            "model": self._model,
            "content": [_block(part) for part in parts],
            "stop_reason": _STOP_REASONS[stop],
            "stop_sequence": None,
            "usage": _usage(usage),
        }

    def opening(self, usage: Tokens) -> str:
        message = self.whole([], "end", usage) | {"stop_reason": None}
        return named_event("message_start", message=message)

    def piece(self, piece: Piece) -> str:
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
        delta = {"stop_reason": _STOP_REASONS[stop], "stop_sequence": None}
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
