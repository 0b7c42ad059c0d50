"""Parsing and writing OpenAI Responses replies."""

from __future__ import annotations

import itertools
import time

from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    new_id,
    text_of,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    json_text,
    mapping,
    mappings,
    present,
    string,
)
from pytest_agentbench.models.protocols.replies import Piece, ReplyParser, ReplyWriter, content_part
from pytest_agentbench.models.protocols.sse import named_event
from pytest_agentbench.results.record import Tokens

_PIECES: dict[str, type[Piece]] = {
    "response.output_text.delta": Text,
    "response.refusal.delta": Text,
    "response.reasoning_summary_text.delta": Reasoning,
    "response.reasoning_text.delta": Reasoning,
}
_INCOMPLETE = {"length": "max_output_tokens", "refusal": "content_filter"}
# For each kind of piece: its list in the item, its events' names, and where it stands.
_SHAPES: dict[type, tuple[str, str, str, Json]] = {
    Text: ("content", "content_part", "output_text", {"content_index": 0, "logprobs": []}),
    Reasoning: (
        "summary",
        "reasoning_summary_part",
        "reasoning_summary_text",
        {"summary_index": 0},
    ),
}


class ResponsesReplyParser(ReplyParser):
    def __init__(self, request: Json) -> None:
        super().__init__(request)
        self._items: list[Json] = []
        self._text: list[str] = []

    @property
    def parts(self) -> list[Part]:
        if not self._items and self._text:  # The stream broke off within its first item.
            return [Text("".join(self._text))]
        return [part for item in self._items for part in _read_item(item)]

    def whole(self, body: Json) -> None:
        self.id = string(body.get("id")) or self.id
        # Some endpoints leave the output out of a stream's last event.
        self._items = mappings(body.get("output")) or self._items
        if body.get("status") == "incomplete":
            reason = mapping(body.get("incomplete_details")).get("reason")
            self.stop = "refusal" if reason == "content_filter" else "length"

    def feed(self, chunk: Json) -> list[Piece]:
        kind, delta = string(chunk.get("type")), string(chunk.get("delta"))
        if "response" in chunk:
            self.whole(mapping(chunk["response"]))
        elif kind == "response.output_item.done":
            self._items.append(mapping(chunk.get("item")))
        elif kind == "response.output_text.delta":
            self._text.append(delta)
        elif kind == "response.reasoning_summary_part.added" and chunk.get("summary_index"):
            return [Reasoning("\n\n")]
        return [_PIECES[kind](delta)] if kind in _PIECES else []


def _read_item(item: Json) -> list[Part]:
    kind = string(item.get("type"))
    if kind.endswith("_call"):
        return [read_call(item)]
    parts: list[Part] = [
        content_part(b) for b in mappings(item.get("content") or item.get("summary"))
    ]
    texts = [part for part in parts if isinstance(part, Text)]
    if kind == "reasoning":
        return [Reasoning(text_of(parts), item, [part.text for part in texts])]
    for part in texts:
        part.extra = present(phase=item.get("phase"))
    return parts if kind in ("message", "") else []


def read_call(item: Json) -> ToolUse:
    """A tool call, which has the same form in a reply and in the requests after it."""
    kind = item["type"]
    call = ToolUse(
        string(item.get("call_id") or item.get("id")),
        string(item.get("name")),
        json_text(item.get("arguments") or item.get("input") or item.get("action") or ""),
        namespace=string(item.get("namespace")),
    )
    if kind != "function_call":
        call.name, call.kind = (
            call.name or kind,
            "freeform" if kind == "custom_tool_call" else "provider",
        )
    return call


class ResponsesReplyWriter(ReplyWriter):
    def __init__(self, conversation: Conversation, body: Json, model: str) -> None:
        super().__init__(conversation, body, model)
        self._head = {"id": new_id("resp_"), "object": "response", "created_at": int(time.time())}
        self._numbers = itertools.count()
        self._output: list[Json] = []
        self._open: Piece | None = None
        self._open_id = ""

    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json:
        self._output = [self._item(part) for part in parts]
        return self._finished(stop, usage)

    def opening(self, usage: Tokens) -> str:
        return self._event("created", response=self._response("in_progress")) + self.keep_alive()

    def keep_alive(self) -> str:
        return self._event("in_progress", response=self._response("in_progress"))

    def piece(self, piece: Piece) -> str:
        field, part_event, text_event, _ = _SHAPES[type(piece)]
        text = ""
        if self._open is None or type(self._open) is not type(piece):
            text = self._close()
            self._open = type(piece)("")
            item = self._item(self._open)
            text += self._added(item, {field: []})
            text += self._within(f"{part_event}.added", part=item[field][0])
        self._open.text += piece.text
        return text + self._within(f"{text_event}.delta", delta=piece.text)

    def closing(self, calls: list[ToolUse], stop: Stop, usage: Tokens) -> str:
        text = self._close()
        for call in calls:
            item = self._item(call)
            field = "input" if "input" in item else "arguments"
            text += self._added(item, {field: ""})
            text += self._within(f"{item['type']}_{field}.delta", delta=item[field])
            text += self._within(
                f"{item['type']}_{field}.done", name=item["name"], **{field: item[field]}
            )
            text += self._done(item)
        response = self._finished(stop, usage)
        return text + self._event(response["status"], response=response)

    def _close(self) -> str:
        if self._open is None:
            return ""
        field, part_event, text_event, _ = _SHAPES[type(self._open)]
        item = self._item(self._open) | {"id": self._open_id}
        text = self._within(f"{text_event}.done", text=self._open.text)
        text += self._within(f"{part_event}.done", part=item[field][0])
        self._open = None
        return text + self._done(item)

    def _added(self, item: Json, emptied: Json) -> str:
        self._open_id = item["id"]
        begun = item | emptied | ({"status": "in_progress"} if "status" in item else {})
        return self._event("output_item.added", output_index=len(self._output), item=begun)

    def _done(self, item: Json) -> str:
        self._output.append(item)
        return self._event("output_item.done", output_index=len(self._output) - 1, item=item)

    def _within(self, kind: str, **fields: object) -> str:
        place = _SHAPES[type(self._open)][3] if self._open else {}
        index = len(self._output)
        return self._event(kind, item_id=self._open_id, output_index=index, **place, **fields)

    def _event(self, kind: str, **fields: object) -> str:
        return named_event(f"response.{kind}", sequence_number=next(self._numbers), **fields)

    def _item(self, part: Part) -> Json:
        if isinstance(part, Reasoning):
            summary = [{"type": "summary_text", "text": part.text}]
            return {"id": new_id("rs_"), "type": "reasoning", "summary": summary}
        if isinstance(part, Text):
            content = [{"type": "output_text", "text": part.text, "annotations": []}]
            message = {"type": "message", "role": "assistant", "content": content}
            return {"id": new_id("msg_"), "status": "completed", **message}
        assert isinstance(part, ToolUse)
        tool = next((tool for tool in self._conversation.tools if tool.name == part.name), None)
        call = {"call_id": part.id, "status": "completed", "name": part.name}
        call |= tool.address if tool else {}
        if tool and tool.freeform:
            text = part.input.get("input")
            text = text if isinstance(text, str) else part.arguments
            return {"id": new_id("ctc_"), "type": "custom_tool_call", **call, "input": text}
        return {
            "id": new_id("fc_"),
            "type": "function_call",
            **call,
            "arguments": part.arguments or "{}",
        }

    def _response(self, status: str) -> Json:
        # The tools are not repeated: a recording would hold them several times for each call.
        settings: Json = {"tools": [], "tool_choice": self._body.get("tool_choice") or "auto"}
        settings["parallel_tool_calls"] = not self._conversation.serial
        return {**self._head, "model": self._model, "status": status, "output": [], **settings}

    def _finished(self, stop: Stop, usage: Tokens) -> Json:
        reason = _INCOMPLETE.get(stop)
        cache = {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_write}
        return self._response("incomplete" if reason else "completed") | {
            "output": self._output,
            "error": None,
            "incomplete_details": reason and {"reason": reason},
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": cache,
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.total,
            },
        }
