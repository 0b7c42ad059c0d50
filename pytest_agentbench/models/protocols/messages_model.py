"""A model that speaks Anthropic Messages."""

from __future__ import annotations

import json
import re

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, mapping, mappings
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolResult,
    ToolUse,
    present,
)

DEFAULT_MAX_TOKENS = 32_000
_MOST_CACHE_MARKS = 4
_CHOICES = {"required": "any", "none": "none"}
_STOPS: dict[object, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


def write_request(asked: Conversation) -> Json:
    turns = [(turn.role, _blocks(turn.parts)) for turn in asked.turns]
    system = _blocks([Text(text) for text in asked.system])
    _mark_for_cache(system, turns)
    body = present(
        system=system or None,
        messages=[{"role": role, "content": content} for role, content in turns if content],
        max_tokens=asked.max_tokens or DEFAULT_MAX_TOKENS,
        stop_sequences=asked.stop,
    )
    choice = "tool" if asked.forced else _CHOICES.get(asked.choice or "", "auto")
    if asked.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in asked.tools
        ]
        serial = (asked.serial and choice != "none") or None
        body["tool_choice"] = present(
            type=choice, name=asked.forced, disable_parallel_tool_use=serial
        )
    # Thinking does not go with a forced tool call.
    if asked.effort not in (None, "none") and choice in ("auto", "none"):
        effort = "low" if asked.effort == "minimal" else asked.effort
        body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": effort}}
    if schema := mapping(asked.json_format).get("schema"):
        body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
    elif asked.json_format is not None:
        body["system"] = [*system, {"type": "text", "text": "Reply with one JSON object only."}]
    return body


def _mark_for_cache(system: list[Json], turns: list[tuple[str, list[Json]]]) -> None:
    """The other protocols cache unasked. The turn before the last is where the last call ended."""
    blocks = [block for _, content in turns for block in content]
    own = [block for block in blocks if "cache_control" in block]
    for block in own[: 1 - _MOST_CACHE_MARKS]:
        del block["cache_control"]
    # Anthropic wants a mark with a longer life before those with a shorter one.
    mark = own[1 - _MOST_CACHE_MARKS :][0]["cache_control"] if own else {"type": "ephemeral"}
    latest = [] if own else [content for role, content in turns if role == "user"][-2:]
    for content in filter(None, (system, *latest)):
        content[-1]["cache_control"] = mark


def _blocks(parts: list[Part]) -> list[Json]:
    return [block for part in parts if (block := _block(part))]


def _block(part: Part) -> Json:
    """Empty for what the endpoint would refuse: blank text, and reasoning that is not its own."""
    if isinstance(part, Text):
        mark = present(cache_control=part.extra.get("cache_control"))
        return {"type": "text", "text": part.text, **mark} if part.text.strip() else {}
    if isinstance(part, Reasoning):
        return part.original
    if isinstance(part, MediaPart):
        source = {"type": "url", "url": part.url}
        if part.url.startswith("data:"):
            head, _, data = part.url.removeprefix("data:").partition(",")
            source = {"type": "base64", "media_type": head.partition(";")[0], "data": data}
        return {"type": "document" if part.filename else "image", "source": source}
    id_ = re.sub("[^A-Za-z0-9_-]", "_", part.id)
    if isinstance(part, ToolResult):
        content = _blocks(part.parts)
        marks = [block.pop("cache_control") for block in content if "cache_control" in block]
        result = present(type="tool_result", tool_use_id=id_, content=content or None)
        return result | ({"cache_control": marks[-1]} if marks else {})
    return {"type": "tool_use", "id": id_, "name": part.name, "input": part.input}


class MessagesReplyReader(sides.ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._open: dict[object, Part] = {}
        self._fed: set[object] = set()

    def whole(self, body: Json) -> None:
        for index, block in enumerate(mappings(body.get("content"))):
            self._start(index, block)
        self.stop = _STOPS.get(body.get("stop_reason"), "end")

    def feed(self, chunk: Json) -> list[sides.Piece]:
        index, delta = chunk.get("index"), mapping(chunk.get("delta"))
        if chunk.get("type") == "content_block_start":
            return self._start(index, mapping(chunk.get("content_block")))
        self.stop = _STOPS.get(delta.get("stop_reason"), self.stop)
        part = self._open.get(index)
        if isinstance(part, Text) and (text := delta.get("text")):
            part.text += text
            return [Text(text)]
        if isinstance(part, Reasoning):
            for name in ("thinking", "signature"):
                if delta.get(name):
                    part.original[name] = (part.original.get(name) or "") + delta[name]
            part.text = part.original.get("thinking") or ""
            return [Reasoning(delta.get("thinking") or "")]
        if isinstance(part, ToolUse) and (text := delta.get("partial_json")):
            part.arguments = (part.arguments if index in self._fed else "") + text
            self._fed.add(index)
        return []

    def _start(self, index: object, block: Json) -> list[sides.Piece]:
        part: Part
        if block.get("type") == "tool_use":
            arguments = json.dumps(block.get("input") or {}, ensure_ascii=False)
            part = ToolUse(block.get("id") or "", block.get("name") or "", arguments)
        elif block.get("type") in ("thinking", "redacted_thinking"):
            part = Reasoning(block.get("thinking") or "", block)
        else:
            part = Text(block.get("text") or "")
        self._open[index] = part
        self.parts.append(part)
        return [] if isinstance(part, ToolUse) else [part]
