"""Parsing and writing OpenAI Responses requests."""

from __future__ import annotations

from typing import Any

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
    qualified_name,
    text_of,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
    mapping,
    mappings,
    present,
    string,
)
from pytest_agentbench.models.protocols.requests import RequestParser, tools_of
from pytest_agentbench.models.protocols.responses_reply import read_call

_FEWEST_TOKENS = 16
_STORED = "Send the whole conversation, with store set to false"
_PORTABLE_ITEMS = (
    "function_call",
    "function_call_output",
    "custom_tool_call",
    "custom_tool_call_output",
    "reasoning",
    "additional_tools",
)
_FREEFORM = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The tool's raw text input."}},
    "required": ["input"],
}


class ResponsesRequestParser(RequestParser):
    def _read_settings(self) -> Conversation:
        body = self._body
        for name in ("previous_response_id", "conversation", "prompt"):
            if body.get(name):
                raise Untranslatable(f"{name}. {_STORED}")
        choice = body.get("tool_choice")
        result = Conversation(
            choice=choice if isinstance(choice, str) else None,
            forced=_name(mapping(choice)) if "name" in mapping(choice) else None,
            serial=body.get("parallel_tool_calls") is False,
            max_tokens=body.get("max_output_tokens"),
            effort=mapping(body.get("reasoning")).get("effort"),
        )
        if (form := mapping(mapping(body.get("text")).get("format"))).get("type", "text") != "text":
            result.json_format = {name: form[name] for name in form if name != "type"}
        _add_tools(result, tools_of(body))
        return result

    def _read_turns(self) -> None:
        self._add_system_prompt("instructions")
        if isinstance(text := self._body.get("input"), str):
            self.turns.append(Turn("user", [Text(text)]))
            return
        for item in self._objects(self._body, "input"):
            kind = string(item.get("type")) or ("message" if "role" in item else "item_reference")
            if kind == "message":
                self._add_message(item)
            else:
                self.turns.append(self._read_item(kind, item))

    def _read_item(self, kind: str, item: Json) -> Turn:
        if kind == "item_reference":
            self._note_untranslatable(f"an item_reference. {_STORED}")
        elif kind not in _PORTABLE_ITEMS:
            self._note_untranslatable(f"an item of type {kind!r}")
        if kind.endswith("_call"):
            self._string(item, "call_id")
            self._string(item, "name")
            self._required(item, "arguments" if kind == "function_call" else "input")
            return Turn("assistant", [read_call(item)])
        if kind.endswith("_output"):
            output = self._read_content(self._required(item, "output"))
            return Turn("user", [ToolResult(self._string(item, "call_id"), output)])
        if kind == "reasoning":
            blocks = mappings(item.get("content") or item.get("summary"))
            return Turn("assistant", [Reasoning("".join(self._string(b, "text") for b in blocks))])
        if role := string(item.get("role")):
            return Turn(role, self._read_content(item.get("content")))
        return Turn("user", [placeholder_for(item)])

    def _read_block(self, kind: str, block: Json) -> Part | None:
        if kind in ("text", "input_text", "output_text", "refusal"):
            return Text(self._string(block, "refusal" if kind == "refusal" else "text"))
        if kind == "input_image" and block.get("image_url"):
            return placeholder_for(block, MediaPart(self._string(block, "image_url")))
        if kind == "input_file" and (
            url := string(block.get("file_data") or block.get("file_url"))
        ):
            return placeholder_for(
                block, MediaPart(url, string(block.get("filename")) or "file.pdf")
            )
        return None


def _name(tool: Json) -> str:
    return qualified_name(tool.get("namespace"), str(tool["name"]))


def _add_tools(result: Conversation, tools: Any, namespace: str | None = None) -> None:
    for tool in tools or ():
        kind, description = tool["type"], tool.get("description") or ""
        if kind == "namespace":
            _add_tools(result, tool["tools"], tool["name"])
        elif kind in ("function", "custom"):
            address = present(name=tool["name"], namespace=namespace)
            freeform = kind == "custom"
            if grammar := mapping(tool.get("format")).get("definition"):
                description += f"\n\nThe string in `input` must follow this grammar:\n{grammar}"
            schema = _FREEFORM if freeform else tool.get("parameters") or {}
            strict = bool(tool.get("strict"))
            result.tools.append(
                Tool(_name(address), description, schema, strict, freeform, address)
            )
        else:
            result.dropped_tools.append(kind)


def write_request(asked: Conversation) -> Json:
    body = present(
        instructions="\n\n".join(asked.system) or None,
        input=[item for turn in asked.turns for item in _items(turn.role, turn.parts)],
        store=False,
        include=["reasoning.encrypted_content"],
        max_output_tokens=asked.max_tokens and max(asked.max_tokens, _FEWEST_TOKENS),
        reasoning=asked.effort and present(effort=asked.effort, summary="auto"),
    )
    if asked.tools:
        body["tools"] = [
            # Strict is this protocol's default, and would make every parameter required.
            {"type": "function", "name": tool.name, "description": tool.description}
            | {"parameters": tool.schema, "strict": tool.strict}
            for tool in asked.tools
        ]
        forced = asked.forced and {"type": "function", "name": asked.forced}
        serial = False if asked.serial else None
        body |= present(tool_choice=forced or asked.choice, parallel_tool_calls=serial)
    if asked.json_format:
        body["text"] = {"format": {"type": "json_schema", "name": "reply", **asked.json_format}}
    elif asked.json_format is not None:
        body["text"] = {"format": {"type": "json_object"}}
    return body


def _items(role: str, parts: list[Part]) -> list[Json]:
    items: list[Json] = []
    for part in parts:
        if isinstance(part, Reasoning):
            # Nothing is stored, so an item that has only an id would not be found.
            if part.original.get("encrypted_content") or part.original.get("content"):
                items.append(present(**part.original | {"status": None}))
        elif isinstance(part, ToolUse):
            call = {"call_id": part.id, "name": part.name, "arguments": part.arguments}
            items.append({"type": "function_call", **call})
        elif isinstance(part, ToolResult):
            output: object = text_of(part.parts)
            if any(isinstance(one, MediaPart) for one in part.parts):
                output = [
                    _block(role, one) for one in part.parts if isinstance(one, Text | MediaPart)
                ]
            items.append({"type": "function_call_output", "call_id": part.id, "output": output})
        elif isinstance(part, Text | MediaPart):
            phase = part.extra.get("phase") if isinstance(part, Text) else None
            if not items or (items[-1]["type"], items[-1].get("phase")) != ("message", phase):
                items.append(present(type="message", role=role, content=[], phase=phase))
            items[-1]["content"].append(_block(role, part))
    return items


def _block(role: str, part: Text | MediaPart) -> Json:
    if isinstance(part, Text):
        return {"type": "input_text" if role == "user" else "output_text", "text": part.text}
    if not part.filename:
        return {"type": "input_image", "image_url": part.url, "detail": "auto"}
    if part.url.startswith("data:"):
        return {"type": "input_file", "filename": part.filename, "file_data": part.url}
    return {"type": "input_file", "file_url": part.url}
