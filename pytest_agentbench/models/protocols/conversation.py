"""A request and its reply, in a form that does not depend on the protocol."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from typing import Literal

from pytest_agentbench.models.protocols.json_values import Json, json_text, parse_object, string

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
    is_refusal: bool = False


@dataclass(slots=True)
class MediaPart:
    """An image, or a document if it has a ``filename``. ``url`` may be a data URL."""

    url: str
    filename: str | None = None


@dataclass(slots=True)
class Reasoning:
    """``original`` is what the model wants back. ``sections`` are the text's parts, if any."""

    text: str
    original: Json = field(default_factory=dict)
    sections: list[str] = field(default_factory=list)


@dataclass(slots=True)
class ToolUse:
    """``extra`` holds fields that the model wants back, such as Gemini's thought signature.

    A ``freeform`` call's arguments are plain text. A ``provider`` call is to a provider's own tool.
    """

    id: str
    name: str
    arguments: str
    extra: Json = field(default_factory=dict)
    kind: Literal["function", "freeform", "provider"] = "function"
    namespace: str = ""

    @property
    def input(self) -> Json:
        parsed = parse_object(self.arguments or "{}")
        return {"invalid_json": self.arguments} if parsed is None else parsed


@dataclass(slots=True)
class ToolResult:
    id: str
    parts: list[Part]


@dataclass(slots=True)
class Placeholder:
    """Content that is not text. A trajectory shows ``label``, and a translation sends ``parts``."""

    label: str
    parts: list[Part] = field(default_factory=list)


Part = Text | MediaPart | Reasoning | ToolUse | ToolResult | Placeholder


@dataclass(slots=True)
class Turn:
    role: str
    parts: list[Part]


@dataclass(slots=True)
class Tool:
    """The model knows a tool by ``name``, and the agent by ``address`` where that differs."""

    name: str
    description: str
    schema: Json
    strict: bool = False
    freeform: bool = False
    address: Json = field(default_factory=dict)


@dataclass(slots=True)
class Conversation:
    """A request that is ready to be written in any protocol.

    ``choice`` is auto, none or required. ``forced`` names the one tool that must be called.
    """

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
        """Add a message. Roles alternate and tool results lead, as strict endpoints demand."""
        parts = [part for part in _portable(parts) if not isinstance(part, Text) or part.text != ""]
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


def _portable(parts: list[Part]) -> list[Part]:
    """The parts as every protocol can hold them: with no placeholders, and only function calls."""
    result: list[Part] = []
    for part in parts:
        if isinstance(part, Placeholder):
            result += _portable(part.parts)
        elif isinstance(part, ToolResult):
            result.append(ToolResult(part.id, _portable(part.parts)))
        elif isinstance(part, ToolUse):
            arguments = part.arguments or "{}"
            if part.kind == "freeform":
                arguments = json_text({"input": part.arguments})
            result.append(ToolUse(part.id, qualified_name(part.namespace, part.name), arguments))
        else:
            result.append(part)
    return result


def qualified_name(namespace: str | None, name: str) -> str:
    """A tool's name for a model that knows no namespaces."""
    return name if namespace in (None, "", "functions") else f"{str(namespace).rstrip('_')}__{name}"


def placeholder_for(value: object, *parts: Part) -> Placeholder:
    """A placeholder for any JSON value, labelled with its text or else with its type."""
    if not isinstance(value, dict):
        return Placeholder("" if value is None else str(value))
    kind = string(value.get("type"))
    if kind.endswith("thinking"):
        label = ""
    elif isinstance(text := value.get("text", value.get("refusal")), str):
        label = text
    elif "image" in kind or "screenshot" in kind:
        label = "[image]"
    else:
        label = f"[{kind}]" if kind else json_text(value)
    return Placeholder(label, list(parts))


def text_of(parts: list[Part], joint: str = "\n\n") -> str:
    return joint.join([part.text for part in parts if isinstance(part, Text)])


def calls_of(parts: list[Part]) -> list[ToolUse]:
    return [part for part in parts if isinstance(part, ToolUse)]


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(12)}"
