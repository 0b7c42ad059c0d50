"""What the parsers and writers of the three protocols' replies have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    Part,
    Placeholder,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    placeholder_for,
)
from pytest_agentbench.models.protocols.json_values import (
    Json,
)
from pytest_agentbench.results.record import Tokens

Piece = Text | Reasoning


class ReplyParser(ABC):
    """Reads the reply to ``request``, whole or chunk by chunk. No JSON makes it fail."""

    def __init__(self, request: Json) -> None:
        self.id = ""
        """The id by which a later request can refer to this reply, if the protocol has one."""
        self.stop: Stop = "end"

    @property
    @abstractmethod
    def parts(self) -> list[Part]:
        """What the model has said so far."""

    @abstractmethod
    def whole(self, body: Json) -> None: ...

    @abstractmethod
    def feed(self, chunk: Json) -> list[Piece]:
        """The text and reasoning that this chunk adds. Tool calls wait for the end."""


class ReplyWriter(ABC):
    """Writes one reply for the agent, in one piece or as events."""

    def __init__(self, conversation: Conversation, body: Json, model: str) -> None:
        self._conversation = conversation
        self._body = body
        self._model = model

    @abstractmethod
    def whole(self, parts: list[Part], stop: Stop, usage: Tokens) -> Json: ...

    @abstractmethod
    def opening(self, usage: Tokens) -> str: ...

    @abstractmethod
    def piece(self, piece: Piece) -> str: ...

    @abstractmethod
    def keep_alive(self) -> str: ...

    @abstractmethod
    def closing(self, calls: list[ToolUse], stop: Stop, usage: Tokens) -> str: ...


def content_part(block: Json) -> Text | Placeholder:
    """A block of a reply's content that is neither a tool call nor reasoning."""
    placeholder = placeholder_for(block)
    text = block.get("text") or block.get("refusal")
    if text != placeholder.label:
        return placeholder
    return Text(placeholder.label, is_refusal=not block.get("text"))
