"""The requests that a strict endpoint answers with a 400."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES
from pytest_agentbench.testing.script import Request, route
from pytest_agentbench.testing.wire import Json

_ROLES = {
    OPENAI_CHAT: ("system", "developer", "user", "assistant", "tool"),
    OPENAI_RESPONSES: ("system", "developer", "user", "assistant"),
    ANTHROPIC: ("user", "assistant"),
}


def objection(request: Request, extra_roles: Collection[str] = ()) -> str | None:
    key = "input" if request.protocol == OPENAI_RESPONSES else "messages"
    items = request.body.get(key)
    if key == "input" and isinstance(items, str):
        items = [{"role": "user", "content": items}]
    if not (items and isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        return f'The body must be JSON with a list of messages in "{key}".'
    return (
        _about_options(request) or _about_roles(request, items, extra_roles) or _about_calls(items)
    )


def _about_options(request: Request) -> str | None:
    is_message = route(request.path) == "/messages"
    if is_message and not isinstance(request.body.get("max_tokens"), int):
        return "max_tokens: Field required"
    if request.protocol == OPENAI_RESPONSES and request.body.get("previous_response_id"):
        return "previous_response_id: ScriptedModel stores nothing. Send the whole conversation."
    return None


def _about_roles(request: Request, items: list[Json], extra: Collection[str]) -> str | None:
    roles = [
        *_ROLES[request.protocol],
        *extra,
        *(["system"] if "anthropic-beta" in request.headers else ()),
    ]
    for item in items:
        is_message = request.protocol != OPENAI_RESPONSES or item.get("type") == "message"
        if (is_message or "role" in item) and item.get("role") not in roles:
            return f"Unexpected role {item.get('role')!r}. Use one of {', '.join(roles)}."
    return None


def _about_calls(items: list[Json]) -> str | None:
    waiting: list[object] = []
    for is_call, call_id in _calls_and_results(items):
        if is_call:
            waiting.append(call_id)
        elif call_id in waiting:
            waiting.remove(call_id)
        else:
            return f"The tool result for {call_id!r} follows no tool call with that id."
    return f"The tool call {waiting[0]!r} is followed by no result." if waiting else None


def _calls_and_results(content: Any) -> Iterator[tuple[bool, object]]:
    match content:
        case list():
            for part in content:
                yield from _calls_and_results(part)
        case {"tool_calls": list(calls)}:
            yield from ((True, call.get("id")) for call in calls if isinstance(call, dict))
        case {"type": "tool_use"}:
            yield True, content.get("id")
        case {"type": "function_call" | "custom_tool_call"}:
            yield True, content.get("call_id")
        case {"role": "tool"}:
            yield False, content.get("tool_call_id")
        case {"type": "tool_result"}:
            yield False, content.get("tool_use_id")
        case {"type": "function_call_output" | "custom_tool_call_output"}:
            yield False, content.get("call_id")
        case {"content": inner}:
            yield from _calls_and_results(inner)
