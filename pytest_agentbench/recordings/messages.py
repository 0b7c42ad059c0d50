"""The three protocols' requests, read into one form. No JSON is refused, however odd."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.models.protocols.base import mapping

_CALLS = ("tool_use", "server_tool_use")
_THOUGHTS = ("thinking", "redacted_thinking")


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Message:
    """``role`` is system, user, assistant or tool. A tool's message ``answers`` a call's id."""

    role: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    answers: str = ""

    @property
    def said(self) -> str:
        """The content without ids and reasoning, which agents rewrite or drop."""
        calls = (
            f"{call.name}({json.dumps(call.arguments, sort_keys=True, ensure_ascii=False)})"
            for call in self.calls
        )
        return _join([self.text.strip(), *calls])


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def parse(text: str | bytes) -> Any:
    """None when it is not JSON. NaN and the infinities become text."""
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return None


def _join(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def text_of(content: Any) -> str:
    """Images, files and whatever else is not text become placeholders."""
    if isinstance(content, list):
        return _join(map(text_of, content))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    kind = string(content.get("type"))
    if kind in (*_CALLS, *_THOUGHTS, "tool_result"):
        return ""
    for key in ("text", "refusal"):
        if isinstance(content.get(key), str):
            return string(content[key])
    if not kind:
        return json.dumps(content, ensure_ascii=False)
    return "[image]" if "image" in kind or "screenshot" in kind else f"[{kind}]"


def _call(item: dict[str, Any]) -> ToolCall:
    inner = mapping(item.get("function") or item.get("custom")) or item
    given = inner.get("arguments") or inner.get("input") or inner.get("action") or {}
    arguments = parse(given) if isinstance(given, str) else given
    return ToolCall(
        string(item.get("call_id") or item.get("id")),
        string(inner.get("name") or item.get("type")),
        arguments if isinstance(arguments, dict) else {"input": given},
    )


def _read(item: dict[str, Any]) -> Iterator[Message]:
    kind, role, content = string(item.get("type")), item.get("role"), item.get("content")
    blocks = objects(content)
    if kind == "reasoning":
        yield Message("assistant", reasoning=text_of(content or item.get("summary")))
    elif kind.endswith("_call"):
        yield Message("assistant", calls=(_call(item),))
    elif kind.endswith("_output"):
        yield Message("tool", text_of(item.get("output")), answers=string(item.get("call_id")))
    elif role in ("tool", "function"):
        yield Message("tool", text_of(content), answers=string(item.get("tool_call_id")))
    elif role == "assistant":
        calls = objects(item.get("tool_calls")) + objects([item.get("function_call")])
        calls += [block for block in blocks if block.get("type") in _CALLS]
        thoughts = [item.get("reasoning_content") or item.get("reasoning")]
        thoughts += [block.get("thinking") for block in blocks]
        text = text_of(content or item.get("refusal"))
        yield Message("assistant", text, tuple(map(_call, calls)), _join(map(string, thoughts)))
    else:
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for block in results:
            answers = string(block.get("tool_use_id"))
            yield Message("tool", text_of(block.get("content")), answers=answers)
        if (text := text_of(content if role else item)) or not results:
            yield Message("system" if role in ("system", "developer") else "user", text)


def read_items(items: Any) -> list[Message]:
    """Adjacent items from the assistant are one turn."""
    messages: list[Message] = []
    for item in objects(items):
        for new in _read(item):
            if messages and new.role == messages[-1].role == "assistant":
                old = messages.pop()
                text, reasoning = _join([old.text, new.text]), _join([old.reasoning, new.reasoning])
                new = Message("assistant", text, old.calls + new.calls, reasoning)
            messages.append(new)
    return messages


def read_request(request: Mapping[str, Any]) -> list[Message]:
    system = text_of(request.get("system") or request.get("instructions"))
    items = request.get("messages", request.get("input"))
    messages = [Message("user", items)] if isinstance(items, str) else read_items(items)
    return [Message("system", system), *messages] if system else messages
