"""What tells one request from another: its prompts, its tools, and the model's turns so far."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from pytest_agentbench.models.protocols.json_values import mapping, mappings, string
from pytest_agentbench.recordings.messages import Message, MessageReader

ALIKE = 0.5
_VOLATILE = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
# Chinese has no spaces, so outside ASCII each character is a word.
_WORD = re.compile(r"[A-Za-z0-9_]+|[^\0-\x7f]")


class PromptText:
    """A text in which dates, times of day and UUIDs make no difference."""

    def __init__(self, raw: str) -> None:
        self.raw = raw

    @cached_property
    def without_stamps(self) -> str:
        return _VOLATILE.sub("#", self.raw)

    @cached_property
    def _terms(self) -> frozenset[int]:
        words = _WORD.findall(self.without_stamps)
        return frozenset(map(hash, [*words, *pairwise(words)]))

    @cached_property
    def stamps(self) -> frozenset[str]:
        return frozenset(_VOLATILE.findall(self.raw))

    def same(self, other: PromptText) -> bool:
        return self.raw == other.raw or self.without_stamps == other.without_stamps

    def likeness(self, other: PromptText) -> float:
        """The share of words, and of pairs of words, that both texts have."""
        if self.same(other):
            return 1.0
        return 2 * len(self._terms & other._terms) / (len(self._terms) + len(other._terms) + 1)


class PromptTexts(dict[str, PromptText]):
    """A cache, so that a prompt which many requests repeat is analysed once."""

    def __missing__(self, raw: str) -> PromptText:
        return self.setdefault(raw, PromptText(raw))


class RequestOutline:
    """The parts of a request that matching compares.

    ``opening`` precedes the model's first turn, ``turn`` is its last, and ``latest`` follows that.
    """

    def __init__(
        self, protocol: str, request: Mapping[str, Any], texts: PromptTexts, reader: MessageReader
    ) -> None:
        self._reader = reader
        self.protocol = protocol
        self.request = request
        self.streams = bool(request.get("stream"))
        self.previous = string(request.get("previous_response_id"))
        self.tools = frozenset(
            string(mapping(tool.get("function")).get("name") or tool.get("name", tool.get("type")))
            for tool in mappings(request.get("tools"))
            if tool
        )
        messages = self.messages()
        turns = [place for place, one in enumerate(messages) if one.role == "assistant"]
        start = messages[: turns[0]] if turns else messages
        self.depth = len(turns)
        self.history = hash(tuple(messages[place].said for place in turns))
        self.system = texts["\n".join(one.text for one in start if one.role == "system")]
        self.opening = texts["\n".join(one.text for one in start if one.role != "system")]
        self.turn = messages[turns[-1]].said if turns else ""
        self.ids = (
            frozenset(call.id for call in messages[turns[-1]].calls) if turns else frozenset()
        )
        self.recent = messages[turns[-1] + 1 :] if turns else messages
        self.latest = texts["\n".join(one.text for one in self.recent if one.role != "system")]
        self.asks = any(one.role == "user" for one in self.recent)

    def messages(self) -> list[Message]:
        """Listed anew each time, since keeping every request's history would take much memory."""
        return self._reader.messages(self.protocol, self.request)

    @property
    def opens(self) -> bool:
        return not self.depth and not self.previous

    def tool_likeness(self, other: RequestOutline) -> float:
        either = self.tools | other.tools
        return len(self.tools & other.tools) / len(either) if either else 1.0

    def likeness(self, other: RequestOutline) -> float:
        return (
            self.system.likeness(other.system)
            + self.opening.likeness(other.opening)
            + self.latest.likeness(other.latest)
            + self.tool_likeness(other)
            + (self.asks == other.asks)
        )

    def stamps_apart(self, other: RequestOutline) -> int:
        """The number of dates, times and UUIDs that differ, as subagents' tasks may."""
        pairs = (
            (self.system, other.system),
            (self.opening, other.opening),
            (self.latest, other.latest),
        )
        return sum(len(mine.stamps ^ theirs.stamps) for mine, theirs in pairs)

    def same_role(self, other: RequestOutline) -> bool:
        """Whether both could come from the same part of an agent."""
        return bool(self.tools) == bool(other.tools) and self.system.likeness(other.system) >= ALIKE
