"""A model that speaks OpenAI Responses."""

from __future__ import annotations

from pytest_agentbench.models.protocols import sides
from pytest_agentbench.models.protocols.base import Json, mapping, mappings
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    MediaPart,
    Part,
    Reasoning,
    Text,
    ToolResult,
    ToolUse,
    present,
    text_of,
)

_FEWEST_TOKENS = 16
_PIECES: dict[object, type[sides.Piece]] = {
    "response.output_text.delta": Text,
    "response.refusal.delta": Text,
    "response.reasoning_summary_text.delta": Reasoning,
    "response.reasoning_text.delta": Reasoning,
}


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
        else:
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


class ResponsesReplyReader(sides.ReplyReader):
    def __init__(self) -> None:
        super().__init__()
        self._done: list[Json] = []

    def whole(self, body: Json) -> None:
        # Some endpoints leave the output out of a stream's last event.
        items = mappings(body.get("output")) or self._done
        self.parts = [part for item in items if (part := _part(item))]
        if body.get("status") == "incomplete":
            reason = mapping(body.get("incomplete_details")).get("reason")
            self.stop = "refusal" if reason == "content_filter" else "length"

    def feed(self, chunk: Json) -> list[sides.Piece]:
        kind = chunk.get("type")
        if kind == "response.output_item.done":
            self._done.append(mapping(chunk.get("item")))
        elif kind == "response.reasoning_summary_part.added" and chunk.get("summary_index"):
            return [Reasoning("\n\n")]
        elif kind in ("response.completed", "response.incomplete"):
            self.whole(mapping(chunk.get("response")))
        return [_PIECES[kind](chunk.get("delta") or "")] if kind in _PIECES else []


def _part(item: Json) -> Part | None:
    content = mappings(item.get("content")) or mappings(item.get("summary"))
    texts = [block.get("text") or block.get("refusal") or "" for block in content]
    if item.get("type") == "function_call":
        return ToolUse(
            item.get("call_id") or "", item.get("name") or "", item.get("arguments") or ""
        )
    if item.get("type") == "reasoning":
        return Reasoning("\n\n".join(texts), item)
    return (
        Text("".join(texts), present(phase=item.get("phase")))
        if item.get("type") == "message"
        else None
    )
