"""Parsed requests and replies as plain-text messages, for matching and for trajectories."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from operator import is_not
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

    @property
    def said(self) -> str:
        """The content without ids and reasoning, which agents rewrite or drop."""
        # A tool's output is long and seldom asked for, so no second copy of it is kept.
        return self._with_calls if self.role == "assistant" else self.text.strip()

    @cached_property
    def _with_calls(self) -> str:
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
    """Does what ``request_messages`` does, but parses only once an item that requests share."""

    def __init__(self) -> None:
        self._histories = {protocol: _HistoryReader(protocol) for protocol in CODECS}
        self._prompts: dict[str, Message] = {}

    def messages(self, protocol: str, request: Mapping[str, Any]) -> list[Message]:
        history = self._histories[protocol]
        if not isinstance(items := request.get(history.field), list):
            return request_messages(protocol, request)
        prompt = request_messages(protocol, {**request, history.field: []})
        return [self._prompts.setdefault(one.text, one) for one in prompt] + history.read(items)


class _HistoryReader:
    """It knows items by identity, and keeps them so that no id is used again."""

    def __init__(self, protocol: str) -> None:
        self.field = "input" if protocol == responses.PROTOCOL.name else "messages"
        self._protocol = protocol
        self._parsed: dict[tuple[int, ...], tuple[list[Any], list[Message]]] = {}
        self._items: list[Any] = []
        self._messages: list[Message] = []
        # Counts of the last request's items and messages, wherever no assistant's turn was open.
        self._breaks = [(0, 0)]

    def read(self, items: list[Any]) -> list[Message]:
        """Goes on from where these part from the last ones. The next call changes the result."""
        changed = compress(count(), map(is_not, items, self._items))
        same = next(changed, min(len(items), len(self._items)))
        while self._breaks[-1][0] > same:
            self._breaks.pop()
        start, kept = self._breaks[-1]
        del self._messages[kept:]
        self._items = items.copy()
        turn: list[Any] = []
        for place, item in enumerate(items[start:], start + 1):
            if not (found := self._parse([item])):
                continue
            if found[0].role == "assistant":
                turn.append(item)
            else:
                self._messages += self._parse(turn) + found
                self._breaks.append((place, len(self._messages)))
                turn = []
        self._messages += self._parse(turn)
        return self._messages

    def _parse(self, items: list[Any]) -> list[Message]:
        if (key := tuple(map(id, items))) not in self._parsed:
            self._parsed[key] = items, request_messages(self._protocol, {self.field: items})
        return self._parsed[key][1]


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
