"""Parsing and writing Anthropic Messages requests."""

from __future__ import annotations

import json
import re

from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Placeholder,
    Reasoning,
    Text,
    Tool,
    ToolResult,
    ToolUse,
    placeholder_for,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    mapping,
    present,
)
from pytest_agentbench.models.protocols.requests import RequestParser
from pytest_agentbench.models.protocols.thinking import effort_for

DEFAULT_MAX_TOKENS = 32_000
_MOST_CACHE_MARKS = 4
_CHOICES = {"auto": "auto", "any": "required", "none": "none"}
_CHOICE_TYPES = {choice: kind for kind, choice in _CHOICES.items()}


class MessagesRequestParser(RequestParser):
    def _read_settings(self) -> Conversation:
        body = self._body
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
        return result

    def _read_turns(self) -> None:
        self._add_system_prompt("system")
        for message in self._objects(self._body, "messages"):
            self._add_message(message)

    def _read_block(self, kind: str, block: Json) -> Part | None:
        if kind == "text":
            return Text(self._string(block, "text"))
        if kind in ("image", "document"):
            filename = "document.pdf" if kind == "document" else None
            return placeholder_for(
                block, *self._read_source(mapping(block.get("source")), filename)
            )
        if kind == "thinking":
            return Reasoning(self._string(block, "thinking"))
        if kind in ("tool_use", "server_tool_use"):
            if kind != "tool_use":
                self._note_untranslatable(f"content of type {kind!r}")
            arguments = json.dumps(self._required(block, "input"), ensure_ascii=False)
            return ToolUse(self._string(block, "id"), self._string(block, "name"), arguments)
        if kind == "tool_result":
            parts = self._read_content(block.get("content"))
            if block.get("is_error"):
                parts.insert(0, Placeholder("", [Text("The tool failed.")]))
            return ToolResult(self._string(block, "tool_use_id"), parts)
        if kind == "tool_reference":
            name = self._string(block, "tool_name")
            return placeholder_for(block, Text(f"The tool {name} is available."))
        return Placeholder("") if kind == "redacted_thinking" else None

    def _read_source(self, source: Json, filename: str | None) -> list[Part]:
        kind = self._string(source, "type")
        if kind == "base64":
            media_type, data = self._string(source, "media_type"), self._string(source, "data")
            return [MediaPart(f"data:{media_type};base64,{data}", filename)]
        if kind == "url":
            return [MediaPart(self._string(source, "url"), filename)]
        if kind in ("text", "content"):
            return self._read_content(source.get("data") or source.get("content"))
        self._note_untranslatable(f"a source of type {kind!r}")
        return []


def _effort(thinking: Json, effort: str | None) -> str | None:
    if thinking.get("type") in (None, "disabled"):
        return None
    if not effort and (budget := thinking.get("budget_tokens")):
        return effort_for(budget)
    return effort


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
    choice = "tool" if asked.forced else _CHOICE_TYPES.get(asked.choice or "", "auto")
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
    assert not isinstance(part, Placeholder)
    id_ = re.sub("[^A-Za-z0-9_-]", "_", part.id)
    if isinstance(part, ToolResult):
        content = _blocks(part.parts)
        marks = [block.pop("cache_control") for block in content if "cache_control" in block]
        result = present(type="tool_result", tool_use_id=id_, content=content or None)
        return result | ({"cache_control": marks[-1]} if marks else {})
    return {"type": "tool_use", "id": id_, "name": part.name, "input": part.input}
