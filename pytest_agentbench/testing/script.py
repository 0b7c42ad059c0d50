"""What a script is given, and what it answers."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_agentbench.judging.answer import CANNOT_ASSESS, asked_ids


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """``input_tokens`` includes ``cached_tokens``."""

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    input_tokens: int = 10
    cached_tokens: int = 0
    output_tokens: int = 5

    def __post_init__(self) -> None:
        if self.cached_tokens > self.input_tokens:
            raise ValueError("input_tokens includes cached_tokens, so it cannot be the smaller")


@dataclass(frozen=True)
class Failure:
    status: int
    retry_after: float | None = None
    message: str = "The script says that this call fails."


class _Headers(dict[str, str]):
    """Names are stored in lower case, and found in any."""

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(name.lower(), default)


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str] = field(repr=False)
    body: Mapping[str, Any]

    def __post_init__(self) -> None:
        lowered = _Headers((name.lower(), value) for name, value in self.headers.items())
        object.__setattr__(self, "headers", lowered)

    @property
    def text(self) -> str:
        """The text of the system prompt and of every message, tool results included."""
        return "\n".join(_texts([self.body.get("system"), self.body["messages"]]))

    @property
    def images(self) -> list[bytes]:
        """The pictures that the messages carry inline, as image files."""
        return [data for kind, data in _media(self.body["messages"]) if kind == "image"]

    @property
    def audio(self) -> list[bytes]:
        return [data for kind, data in _media(self.body["messages"]) if kind == "audio"]

    @property
    def turn(self) -> int:
        """How many assistant messages the conversation already holds."""
        return sum(message.get("role") == "assistant" for message in self.body["messages"])

    @property
    def tools(self) -> list[str]:
        tools = self.body.get("tools") or ()
        return [tool.get("function", tool).get("name", "") for tool in tools]


Answer = str | Reply | Failure
Script = Sequence[Answer] | Callable[[Request], Answer]
Level = int | str | None


def verdict(request: Request, levels: Level | Mapping[str, Level]) -> Reply:
    """Answer a judge with one level for all criteria, or one per id. None is cannot_assess."""
    ids = asked_ids(request.text)
    if ids is None:
        raise ValueError("verdict() was given a request that is not a judge's")
    by_id = levels if isinstance(levels, Mapping) else dict.fromkeys(ids, levels)
    if absent := [name for name in ids if name not in by_id]:
        raise ValueError(f"verdict() needs a level for {', '.join(absent)}")
    scores = {name: CANNOT_ASSESS if by_id[name] is None else by_id[name] for name in ids}
    criteria = [{"id": name, "evidence": "Scripted.", "score": scores[name]} for name in ids]
    return Reply(json.dumps({"criteria": criteria}))


def _media(content: object) -> Iterator[tuple[str, bytes]]:
    match content:
        case list():
            for part in content:
                yield from _media(part)
        case {"image_url": {"url": str(url)}} if url.startswith("data:"):
            yield "image", base64.b64decode(url.partition(",")[2])
        case {"type": "image", "source": {"data": str(data)}}:
            yield "image", base64.b64decode(data)
        case {"input_audio": {"data": str(data)}}:
            yield "audio", base64.b64decode(data)
        case {"content": inner}:
            yield from _media(inner)


def _texts(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dict):
        yield from _texts([content.get("text"), content.get("content")])
