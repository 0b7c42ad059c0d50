"""A request and its reply, in no protocol's words."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Any, Literal

from pytest_agentbench.models.protocols.base import Json, parse_object

Stop = Literal["end", "tools", "length", "refusal"]


class Untranslatable(Exception):
    """The request means something that the model's protocol cannot say."""


class MalformedRequest(Untranslatable):
    """The request breaks the rules of its own protocol."""


@dataclass(slots=True)
class Text:
    """``extra`` holds a Responses message's ``phase``, or an agent's own ``cache_control``."""

    text: str
    extra: Json = field(default_factory=dict)


@dataclass(slots=True)
class MediaPart:
    """An image, or a document if it has a ``filename``. ``url`` may be a data URL."""

    url: str
    filename: str | None = None


@dataclass(slots=True)
class Reasoning:
    """``original`` is what the model wants back, in its own protocol."""

    text: str
    original: Json = field(default_factory=dict)


@dataclass(slots=True)
class ToolUse:
    """``extra`` holds fields that the model wants back, such as Gemini's thought signature."""

    id: str
    name: str
    arguments: str
    extra: Json = field(default_factory=dict)

    @property
    def input(self) -> Json:
        parsed = parse_object(self.arguments or "{}")
        return {"invalid_json": self.arguments} if parsed is None else parsed


@dataclass(slots=True)
class ToolResult:
    id: str
    parts: list[Part]


Part = Text | MediaPart | Reasoning | ToolUse | ToolResult


@dataclass(slots=True)
class Turn:
    role: str
    parts: list[Part]


@dataclass(slots=True)
class Tool:
    """``name`` is the model's word for it. ``address`` is the agent's, where that differs."""

    name: str
    description: str
    schema: Json
    strict: bool = False
    freeform: bool = False
    address: Json = field(default_factory=dict)


@dataclass(slots=True)
class Conversation:
    """``choice`` is auto, none or required; ``forced`` names the one tool that must be called."""

    system: list[str] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    dropped_tools: list[str] = field(default_factory=list)
    choice: str | None = None
    forced: str | None = None
    serial: bool = False
    max_tokens: int | None = None
    stop: list[str] | None = None
    effort: str | None = None
    json_format: Json | None = None

    @property
    def is_malformed(self) -> bool:
        """Whether it says nothing, or has a tool call or a result without the other."""
        parts = [part for turn in self.turns for part in turn.parts]
        results = {part.id for part in parts if isinstance(part, ToolResult)}
        return not (parts or self.system) or results != {call.id for call in calls_of(parts)}

    def add(self, role: str, parts: list[Part]) -> None:
        """Roles alternate and tool results lead their turn, as strict endpoints demand."""
        parts = [part for part in parts if not isinstance(part, Text) or part.text != ""]
        if not parts:
            return
        if role in ("system", "developer"):
            if not self.turns:
                self.system += [part.text for part in parts if isinstance(part, Text)]
                return
            role, parts = "user", [Text(f"<system>\n{text_of(parts)}\n</system>")]
        if role not in ("user", "assistant"):
            raise MalformedRequest(f"a message with the role {role!r}")
        if self.turns and self.turns[-1].role == role:
            parts = self.turns.pop().parts + parts
        if len(parts) > 1:
            parts.sort(key=lambda part: not isinstance(part, ToolResult))
        self.turns.append(Turn(role, parts))


def text_of(parts: list[Part], joint: str = "\n\n") -> str:
    return joint.join([part.text for part in parts if isinstance(part, Text)])


def calls_of(parts: list[Part]) -> list[ToolUse]:
    return [part for part in parts if isinstance(part, ToolUse)]


def blocks(content: Any) -> list[Json]:
    """Every protocol lets a string stand for one block of text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or [])


def present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(12)}"
