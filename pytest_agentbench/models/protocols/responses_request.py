"""The request of an agent that speaks OpenAI Responses."""

from __future__ import annotations

import json
from typing import Any

from pytest_agentbench.models.protocols.base import Json, mapping
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Reasoning,
    Text,
    Tool,
    ToolResult,
    ToolUse,
    Untranslatable,
    blocks,
    present,
)

_STORED = "Send the whole conversation, with store set to false"
_FREEFORM = {
    "type": "object",
    "properties": {"input": {"type": "string", "description": "The tool's raw text input."}},
    "required": ["input"],
}


def read_request(body: Json) -> Conversation:
    for name in ("previous_response_id", "conversation", "prompt"):
        if body.get(name):
            raise Untranslatable(f"{name}. {_STORED}")
    choice = body.get("tool_choice")
    result = Conversation(
        choice=choice if isinstance(choice, str) else None,
        forced=_name(choice) if "name" in mapping(choice) else None,
        serial=body.get("parallel_tool_calls") is False,
        max_tokens=body.get("max_output_tokens"),
        effort=mapping(body.get("reasoning")).get("effort"),
    )
    if (form := mapping(mapping(body.get("text")).get("format"))).get("type", "text") != "text":
        result.json_format = {name: form[name] for name in form if name != "type"}
    _add_tools(result, body.get("tools"))
    result.add("system", _parts(body.get("instructions")))
    items = body["input"]
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        _add_item(result, item)
    return result


def _add_item(result: Conversation, item: Json) -> None:
    kind = item.get("type") or ("message" if "role" in item else "item_reference")
    if kind == "message":
        result.add(item["role"], _parts(item["content"]))
    elif kind == "function_call":
        result.add("assistant", [ToolUse(item["call_id"], _name(item), item["arguments"] or "{}")])
    elif kind == "custom_tool_call":
        arguments = json.dumps({"input": item["input"]}, ensure_ascii=False)
        result.add("assistant", [ToolUse(item["call_id"], _name(item), arguments)])
    elif kind in ("function_call_output", "custom_tool_call_output"):
        result.add("user", [ToolResult(item["call_id"], _parts(item["output"]))])
    elif kind == "reasoning":
        texts = [block["text"] for block in item.get("content") or item.get("summary") or ()]
        result.add("assistant", [Reasoning("".join(texts))])
    elif kind == "additional_tools":
        _add_tools(result, item["tools"])
    elif kind == "item_reference":
        raise Untranslatable(f"an item_reference. {_STORED}")
    else:
        raise Untranslatable(f"an item of type {kind!r}")


def _name(item: Any) -> str:
    namespace = item.get("namespace")
    if not namespace or namespace == "functions":
        return str(item["name"])
    return f"{namespace.rstrip('_')}__{item['name']}"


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


def _parts(content: Any) -> list[Part]:
    parts: list[Part] = []
    for block in blocks(content):
        kind = block["type"]
        if kind in ("text", "input_text", "output_text", "refusal"):
            parts.append(Text(block["refusal" if kind == "refusal" else "text"]))
        elif kind == "input_image" and block.get("image_url"):
            parts.append(MediaPart(block["image_url"]))
        elif kind == "input_file" and (url := block.get("file_data") or block.get("file_url")):
            parts.append(MediaPart(url, block.get("filename") or "file.pdf"))
        else:
            raise Untranslatable(f"content of type {kind!r}" + " by id" * ("file_id" in block))
    return parts
