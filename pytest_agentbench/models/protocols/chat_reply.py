"""Parsing and writing Chat Completions replies."""

from __future__ import annotations

import json
import time
from functools import cached_property

from pytest_agentbench.models.protocols.chat import DONE
from pytest_agentbench.models.protocols.conversation import (
    Part,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    calls_of,
    new_id,
    text_of,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    count,
    json_text,
    mapping,
    mappings,
    present,
    string,
)
from pytest_agentbench.models.protocols.replies import Piece, ReplyParser, ReplyWriter, content_part
from pytest_agentbench.results.record import Tokens

_FINISHES = {"end": "stop", "tools": "tool_calls", "length": "length", "refusal": "content_filter"}
_STOPS: dict[str, Stop] = {"length": "length", "content_filter": "refusal"}
_REASONING_FIELDS = ("reasoning_content", "reasoning")


class ChatReplyParser(ReplyParser):
    def __init__(self, request: Json) -> None:
        super().__init__(request)
        self._has_other_choices = count(request, "n") > 1
        self._thought, self._text = Reasoning(""), Text("")
        self._blocks: list[Part] = []
        self._calls: list[ToolUse] = []
        self._open: dict[str, ToolUse] = {}

    @property
    def parts(self) -> list[Part]:
        thought: list[Part] = [self._thought] if self._thought.original else []
        text = self._blocks or ([self._text] if self._text.text else [])
        return [*thought, *text, *self._calls]

    def whole(self, body: Json) -> None:
        for choice in mappings(body.get("choices"))[:1]:
            message = mapping(choice.get("message"))
            calls = mappings(message.get("tool_calls"))
            if message.get("function_call"):
                calls.append({"function": message["function_call"]})
            calls = [call | {"index": index} for index, call in enumerate(calls) if call]
            self._read(choice, message | {"tool_calls": calls})
            self._blocks = [content_part(block) for block in mappings(message.get("content"))]

    def feed(self, chunk: Json) -> list[Piece]:
        for choice in mappings(chunk.get("choices")):
            if not (self._has_other_choices and choice.get("index")):
                return self._read(choice, mapping(choice.get("delta")))
        return []

    def _read(self, choice: Json, delta: Json) -> list[Piece]:
        self.stop = _STOPS.get(string(choice.get("finish_reason")), self.stop)
        thought, original = "", self._thought.original
        for name in _REASONING_FIELDS:
            if isinstance(more := delta.get(name), str):
                original[name] = original.get(name, "") + more
                thought = thought or more
        for detail in mappings(delta.get("reasoning_details")):
            _add_detail(original.setdefault("reasoning_details", []), detail)
        content = delta.get("content") or delta.get("refusal") or ""
        if not isinstance(text := content, str):
            text = text_of([content_part(block) for block in mappings(content)], "")
        self._thought.text += thought
        self._text.text += text
        if text and not delta.get("content"):
            self._text.is_refusal = True
        for fragment in mappings(delta.get("tool_calls")):
            self._add_fragment(fragment)
        return [Reasoning(thought), Text(text)]

    def _add_fragment(self, fragment: Json) -> None:
        function = mapping(fragment.get("function") or fragment.get("custom"))
        id_, name = string(fragment.get("id")), string(function.get("name"))
        call = self._open.get(index := str(fragment.get("index")))
        # Some endpoints give every call the same index, or none.
        if call is None or (
            name and call.name and (id_ != call.id if id_ else "index" not in fragment)
        ):
            call = self._open[index] = ToolUse("", "", "")
            self._calls.append(call)
        call.id, call.name = call.id or id_, call.name or name
        call.arguments += json_text(function.get("arguments") or function.get("input") or "")
        call.extra |= present(extra_content=fragment.get("extra_content"))


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams a block's text in pieces, and its signature last."""
    last = details[-1] if details else {}
    same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
    if same and detail.get("type") == "reasoning.text" and not last.get("signature"):
        text = string(last.get("text")) + string(detail.get("text"))
        last |= present(**detail) | {"text": text}
    else:
        details.append(dict(detail))


class ChatReplyWriter(ReplyWriter):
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

    def piece(self, piece: Piece) -> str:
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
