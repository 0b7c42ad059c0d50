"""Restoring reasoning and signatures that an agent of the model's own protocol has dropped."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pytest_agentbench.gateway.reply_memory import plain_id
from pytest_agentbench.models.protocols.conversation import Part, Reasoning, calls_of
from pytest_agentbench.models.protocols.json_values import Json, mapping, mappings, parse_object
from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT

# Google's documented stand-in, for a call that its model did not make.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass(frozen=True)
class _RememberedCall:
    """``extra`` belongs to one tool call, and ``reasoning`` to the reply that held it."""

    extra: Json
    reasoning: list[Json]


class OpaqueFields:
    """One trial's replies, found again by a tool call's id, or else by its name and arguments."""

    def __init__(self, protocol: str) -> None:
        self._protocol = protocol
        self._kept: dict[object, list[_RememberedCall]] = defaultdict(list)
        self._is_signed = False

    def keep(self, parts: list[Part]) -> None:
        reasoning = [part.original for part in parts if isinstance(part, Reasoning)]
        for call in calls_of(parts):
            self._is_signed |= bool(call.extra) or any("reasoning_details" in r for r in reasoning)
            for key in _keys(str(call.id), call.name, call.arguments):
                self._kept[key].append(_RememberedCall(call.extra, reasoning))

    def with_signatures(self, body: Json) -> Json:
        """Restore signatures. They cost no tokens, so this does not wait for a refusal."""
        if not self._is_signed:
            return body
        return self._with_chat_messages(body, lambda message, thought: message)

    def with_reasoning(self, body: Json) -> Json:
        """Restore reasoning, for an endpoint that has refused a request without it."""
        if self._protocol == OPENAI_CHAT:
            return self._with_chat_messages(body, _with_thought)
        name = "messages" if self._protocol == ANTHROPIC else "input"
        items = mappings(body.get(name))
        restored = self._messages(items) if self._protocol == ANTHROPIC else self._items(items)
        return body | {name: list(restored)} if items else body

    def _with_chat_messages(self, body: Json, finish: Callable[[Json, Json], Json]) -> Json:
        seen = Counter[object]()
        restored = []
        # From the end, since a compacted history has lost its start.
        for message in reversed(mappings(body.get("messages"))):
            if calls := mappings(message.get("tool_calls")):
                found = [self._find(call, mapping(call.get("function")), seen) for call in calls]
                calls = [_filled(call, kept.extra) for call, kept in zip(calls, found, strict=True)]
                thought = next(iter(found[0].reasoning), {})
                details = {key: thought[key] for key in thought if key == "reasoning_details"}
                message = finish(_filled(message | {"tool_calls": calls}, details), thought)
            restored.append(message)
        return body | {"messages": restored[::-1]} if restored else body

    def _messages(self, messages: list[Json]) -> Iterator[Json]:
        for message in messages:
            blocks = mappings(message.get("content"))
            call = next((one for one in blocks if one.get("type") == "tool_use"), None)
            if call and (thinking := self._find(call, call, Counter()).reasoning):
                rest = [one for one in blocks if not str(one.get("type")).endswith("thinking")]
                message = message | {"content": [*thinking, *rest]}
            yield message

    def _items(self, items: list[Json]) -> Iterator[Json]:
        present = [item.get("id") for item in items if item.get("type") == "reasoning"]
        for item in items:
            if item.get("type") == "function_call":
                for thought in self._find({"id": item.get("call_id")}, item, Counter()).reasoning:
                    if thought.get("id") not in present:
                        present.append(thought.get("id"))
                        yield {key: thought[key] for key in thought if key != "status"}
            yield item

    def _find(self, call: Json, function: Json, seen: Counter[object]) -> _RememberedCall:
        arguments = function.get("arguments", function.get("input"))
        for key in _keys(str(call.get("id")), function.get("name"), arguments):
            if kept := self._kept.get(key):
                seen[key] += 1
                return kept[-min(seen[key], len(kept))]
        return _RememberedCall({}, [])


def with_stand_in_signatures(body: Json) -> Json:
    def signed(message: Json) -> Json:
        first, *rest = mappings(message["tool_calls"]) or [{}]
        return message | {"tool_calls": [_filled(first, {"extra_content": _NO_SIGNATURE}), *rest]}

    messages = [
        signed(one) if one.get("tool_calls") else one for one in mappings(body.get("messages"))
    ]
    return body | {"messages": messages} if messages else body


def _keys(call_id: str, name: object, arguments: object) -> list[object]:
    """The keys of a call, the surest first. Some endpoints repeat an id, or give none."""
    parsed = parse_object(arguments) if isinstance(arguments, str) else arguments
    made = str(name), hash(json.dumps(parsed or {}, sort_keys=True))
    return [(plain_id(call_id), made), *filter(None, [plain_id(call_id)]), made]


def _with_thought(message: Json, thought: Json) -> Json:
    return _filled(message, thought or {"reasoning_content": ""})


def _filled(holder: Json, fields: Json) -> Json:
    return holder | {name: value for name, value in fields.items() if not holder.get(name)}
