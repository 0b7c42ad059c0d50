"""Parsed requests and replies as plain-text messages, for matching and for trajectories."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pytest_agentbench.models.protocols import responses
from pytest_agentbench.models.protocols.by_name import CODECS
from pytest_agentbench.models.protocols.conversation import (
    Part,
    Placeholder,
    Reasoning,
    Text,
    ToolResult,
    ToolUse,
    Turn,
    calls_of,
)
from pytest_agentbench.models.protocols.json_values import parse_object
from pytest_agentbench.models.protocols.sse import EventSplitter
from pytest_agentbench.recordings.recording import RecordedCall


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Message:
    """A system, user, assistant or tool message. A tool's message ``answers`` a call's id."""

    role: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    answers: str = ""

    @cached_property
    def said(self) -> str:
        """The content without ids and reasoning, which agents rewrite or drop."""
        calls = (
            f"{call.name}({json.dumps(call.arguments, sort_keys=True, ensure_ascii=False)})"
            for call in self.calls
        )
        return _join([self.text.strip(), *calls])


def request_messages(protocol: str, request: Mapping[str, Any]) -> list[Message]:
    """A request's messages in order. Adjacent ones from the assistant are joined."""
    turns: list[Turn] = []
    for turn in CODECS[protocol].parse_request(dict(request)).turns:
        if turns and turn.role == turns[-1].role == "assistant":
            turns[-1].parts += turn.parts
        else:
            turns.append(turn)
    return [message for turn in turns for message in _messages(turn)]


class MessageReader:
    """Does what ``request_messages`` does, but parses only once an item that requests share.

    It knows items by identity, and keeps them so that no id is used again.
    """

    def __init__(self) -> None:
        self._read: dict[str, dict[object, tuple[list[Any], list[Message]]]] = {}

    def messages(self, protocol: str, request: Mapping[str, Any]) -> list[Message]:
        field = "input" if protocol == responses.PROTOCOL.name else "messages"
        if not isinstance(items := request.get(field), list):
            return request_messages(protocol, request)
        read = self._read.setdefault(protocol, {})

        def parse(key: object, some: list[Any]) -> tuple[list[Any], list[Message]]:
            return read.setdefault(key, (some, request_messages(protocol, {field: some})))

        messages = request_messages(protocol, {**request, field: []})
        turn: list[Any] = []

        def end_turn() -> None:
            key = tuple(map(id, turn)) if turn[1:] else id(turn[0])
            messages.extend((read.get(key) or parse(key, turn.copy()))[1])
            turn.clear()

        for item in items:
            _, found = read.get(id(item)) or parse(id(item), [item])
            if found and found[0].role == "assistant":
                turn.append(item)
            elif found:
                if turn:
                    end_turn()
                messages += found
        if turn:
            end_turn()
        return messages


def reply_message(call: RecordedCall) -> tuple[str, Message]:
    """The id of a call's reply, and what the assistant said in it."""
    parser = CODECS[call.protocol].reply_parser(dict(call.request))
    if call.streamed:
        for event in EventSplitter().feed(call.reply.encode(errors="replace") + b"\n\n\n"):
            parser.feed(parse_object(event.field("data")) or {})
    else:
        parser.whole(parse_object(call.reply) or {})
    return parser.id, _from_assistant(parser.parts)


def _messages(turn: Turn) -> Iterator[Message]:
    if turn.role == "assistant":
        yield _from_assistant(turn.parts)
        return
    results = [part for part in turn.parts if isinstance(part, ToolResult)]
    for result in results:
        yield Message("tool", _text(result.parts), answers=result.id)
    if (text := _text(turn.parts)) or not results:
        yield Message("system" if turn.role in ("system", "developer") else "user", text)


def _from_assistant(parts: list[Part]) -> Message:
    thoughts = [part for part in parts if isinstance(part, Reasoning)]
    reasoning = _join(text for one in thoughts for text in one.sections or [one.text])
    calls = tuple(ToolCall(call.id, call.name, _arguments(call)) for call in calls_of(parts))
    return Message("assistant", _text(parts), calls, reasoning)


def _arguments(call: ToolUse) -> dict[str, Any]:
    try:
        # A trajectory is strict JSON, so NaN and the infinities become text.
        arguments = json.loads(call.arguments or "{}", parse_constant=str)
    except (ValueError, RecursionError):
        arguments = None
    return arguments if isinstance(arguments, dict) else {"input": call.arguments}


def _text(parts: list[Part]) -> str:
    shown = (part for part in parts if isinstance(part, Text | Placeholder))
    return _join(part.text if isinstance(part, Text) else part.label for part in shown)


def _join(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
