"""What a protocol must provide to stand on the agent's side, or on the model's."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pytest_agentbench.models.protocols.base import Json
from pytest_agentbench.models.protocols.conversation import (
    Conversation,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolUse,
)
from pytest_agentbench.results.record import Tokens

Piece = Text | Reasoning


class ReplyReader(ABC):
    """Gathers the model's reply in ``parts`` and ``stop``."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self.stop: Stop = "end"

    @abstractmethod
    def whole(self, body: Json) -> None: ...

    @abstractmethod
    def feed(self, chunk: Json) -> list[Piece]:
        """The text and reasoning that this chunk adds. Tool calls wait for the end."""


class ReplyWriter(ABC):
    """Words one reply for the agent, in one piece or as events."""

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
