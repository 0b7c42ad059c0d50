"""Parsing and writing Chat Completions requests."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Reasoning,
    Text,
    Tool,
    ToolResult,
    ToolUse,
    Turn,
    Untranslatable,
    placeholder_for,
    text_of,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    json_text,
    mapping,
    present,
    string,
)
from pytest_agentbench.models.protocols.requests import RequestParser

_OLD_FUNCTIONS = "functions in place of tools"


class ChatRequestParser(RequestParser):
    def _read_settings(self) -> Conversation:
        body = self._body
        if body.get("n") not in (None, 1) or body.get("functions"):
            raise Untranslatable(f"n above 1, or {_OLD_FUNCTIONS}")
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
        return result

    def _read_turns(self) -> None:
        for message in self._objects(self._body, "messages"):
            role, parts = self._string(message, "role"), self._read_content(message.get("content"))
            if role == "tool":
                role, parts = "user", [ToolResult(self._string(message, "tool_call_id"), parts)]
            elif role == "function":
                self._note_untranslatable(_OLD_FUNCTIONS)
                role, parts = "user", [ToolResult("", parts)]
            else:
                if not message.get("content") and message.get("refusal"):
                    parts.append(placeholder_for(message["refusal"]))
                parts += self._read_calls(message)
            self.turns.append(Turn(role, parts))

    def _read_calls(self, message: Json) -> Iterator[ToolUse]:
        for call in self._objects(message, "tool_calls") if message.get("tool_calls") else ():
            if call.get("custom"):
                self._note_untranslatable("a call to a tool of type 'custom'")
            function = mapping(call.get("function") or call.get("custom"))
            yield self._read_call(self._string(call, "id"), function)
        if function := mapping(message.get("function_call")):
            self._note_untranslatable(_OLD_FUNCTIONS)
            yield self._read_call("", function)

    def _read_call(self, call_id: str, function: Json) -> ToolUse:
        arguments = function.get("arguments") or function.get("input") or ""
        if not isinstance(arguments, str):
            self._note_malformed("'arguments' is not a string")
        return ToolUse(call_id, self._string(function, "name"), json_text(arguments))

    def _read_block(self, kind: str, block: Json) -> Part | None:
        if kind in ("text", "refusal"):
            extra = present(cache_control=block.get("cache_control"))
            return Text(self._string(block, kind), extra)
        inner = mapping(block.get(kind))
        if kind == "image_url":
            url = self._string(inner, "url") if inner else self._string(block, kind)
            return placeholder_for(block, MediaPart(url))
        if kind == "file" and "file_data" in inner:
            filename = string(inner.get("filename")) or "file.pdf"
            return placeholder_for(block, MediaPart(self._string(inner, "file_data"), filename))
        return None


def write_request(asked: Conversation) -> Json:
    messages: list[Json] = []
    if asked.system:
        messages.append({"role": "system", "content": "\n\n".join(asked.system)})
    for turn in asked.turns:
        messages += _user(turn.parts) if turn.role == "user" else [_assistant(turn.parts)]
    body = present(
        messages=messages,
        stop=asked.stop,
        reasoning_effort=asked.effort,
        max_tokens=asked.max_tokens,
    )
    if asked.tools:
        forced = asked.forced and {"type": "function", "function": {"name": asked.forced}}
        body |= present(
            tools=[_tool(tool) for tool in asked.tools],
            tool_choice=forced or asked.choice,
            parallel_tool_calls=False if asked.serial else None,
        )
    if asked.json_format:
        schema = {"name": "reply"} | asked.json_format
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    elif asked.json_format is not None:
        body["response_format"] = {"type": "json_object"}
    return body


def _tool(tool: Tool) -> Json:
    spec = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": spec | present(strict=tool.strict or None)}


def _user(parts: list[Part]) -> list[Json]:
    """A tool's message holds only text, so its pictures follow in the user's."""
    messages: list[Json] = []
    rest: list[Part] = []
    for part in parts:
        if not isinstance(part, ToolResult):
            rest.append(part)
            continue
        media = [one for one in part.parts if isinstance(one, MediaPart)]
        text = text_of(part.parts) or ("The result is attached below." if media else "")
        messages.append({"role": "tool", "tool_call_id": part.id, "content": text})
        if media:
            rest += [Text(f"Attached to the result of {part.id}:"), *media]
    if MediaPart in map(type, rest):
        content = [_block(part) for part in rest if isinstance(part, Text | MediaPart)]
        messages.append({"role": "user", "content": content})
    elif rest:
        messages.append({"role": "user", "content": text_of(rest)})
    return messages


def _block(part: Text | MediaPart) -> Json:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    if part.filename:
        return {"type": "file", "file": {"filename": part.filename, "file_data": part.url}}
    return {"type": "image_url", "image_url": {"url": part.url}}


def _assistant(parts: list[Part]) -> Json:
    message: Json = {"role": "assistant", "content": text_of(parts)}
    for part in parts:
        if isinstance(part, Reasoning):
            message |= part.original or present(reasoning_content=part.text or None)
        elif isinstance(part, ToolUse):
            function = {"name": part.name, "arguments": part.arguments}
            entry = {"id": part.id, "type": "function", "function": function, **part.extra}
            message.setdefault("tool_calls", []).append(entry)
            message["content"] = message["content"] or None
    return message
