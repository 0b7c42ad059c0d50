"""The reply to an agent that speaks OpenAI Responses."""

from __future__ import annotations

import itertools
import time

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, named_event
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    new_id,
)
from pytest_agentbench.results.record import Tokens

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


class ResponsesReplyWriter(sides.ReplyWriter):
    def __init__(self, conversation: Conversation, body: Json, model: str) -> None:
        super().__init__(conversation, body, model)
        self._head = {"id": new_id("resp_"), "object": "response", "created_at": int(time.time())}
        self._numbers = itertools.count()
        self._output: list[Json] = []
        self._open: sides.Piece | None = None
        self._open_id = ""

    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json:
        self._output = [self._item(part) for part in parts]
        return self._finished(stop, usage)

    def opening(self, usage: Tokens) -> str:
        return self._event("created", response=self._response("in_progress")) + self.keep_alive()

    def keep_alive(self) -> str:
        return self._event("in_progress", response=self._response("in_progress"))

    def piece(self, piece: sides.Piece) -> str:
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
