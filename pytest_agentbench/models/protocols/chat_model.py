"""A model that speaks Chat Completions."""

from __future__ import annotations

import json

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, mapping, mappings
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
    present,
    text_of,
)

_STOPS: dict[object, Stop] = {"length": "length", "content_filter": "refusal"}
_REASONING_FIELDS = ("reasoning_content", "reasoning")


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


class ChatReplyReader(sides.ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._thought, self._text = Reasoning(""), Text("")
        self._calls: list[ToolUse] = []
        self._open: dict[object, ToolUse] = {}

    def whole(self, body: Json) -> None:
        choice = mappings(body.get("choices"))[0]
        message = mapping(choice.get("message"))
        calls = [call | {"index": n} for n, call in enumerate(mappings(message.get("tool_calls")))]
        self.feed({"choices": [choice | {"delta": message | {"tool_calls": calls}}]})

    def feed(self, chunk: Json) -> list[sides.Piece]:
        choice = next(iter(mappings(chunk.get("choices"))), {})
        self.stop = _STOPS.get(choice.get("finish_reason"), self.stop)
        delta = mapping(choice.get("delta"))
        thought, original = "", self._thought.original
        for name in _REASONING_FIELDS:
            if isinstance(more := delta.get(name), str):
                original[name] = original.get(name, "") + more
                thought = thought or more
        for detail in mappings(delta.get("reasoning_details")):
            _add_detail(original.setdefault("reasoning_details", []), detail)
        text = delta.get("content") or delta.get("refusal") or ""
        if not isinstance(text, str):
            text = "".join(block.get("text", "") for block in mappings(text))
        self._thought.text += thought
        self._text.text += text
        for fragment in mappings(delta.get("tool_calls")):
            self._add_fragment(fragment)
        self.parts = [*[self._thought] * bool(original), *[self._text] * bool(self._text.text)]
        self.parts += self._calls
        return [Reasoning(thought), Text(text)]

    def _add_fragment(self, fragment: Json) -> None:
        function, id_ = mapping(fragment.get("function")), fragment.get("id") or ""
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        call = self._open.get(fragment.get("index"))
        # Some endpoints give every call the same index, or none.
        if call is None or (
            name and call.name and (id_ != call.id if id_ else "index" not in fragment)
        ):
            call = self._open[fragment.get("index")] = ToolUse("", "", "")
            self._calls.append(call)
        call.id, call.name = call.id or id_, call.name or name
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call.extra |= present(extra_content=fragment.get("extra_content"))


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams a block's text in pieces, and its signature last."""
    last = details[-1] if details else {}
    same = all(last.get(name) == detail.get(name) for name in ("type", "index"))
    if same and detail.get("type") == "reasoning.text" and not last.get("signature"):
        text = (last.get("text") or "") + (detail.get("text") or "")
        last |= present(**detail) | {"text": text}
    else:
        details.append(dict(detail))
