"""What a script is given, and what it answers."""

from __future__ import annotations

import base64
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pytest_agentbench.judging.answer import CANNOT_ASSESS, asked_ids
from pytest_agentbench.models.spec import ANTHROPIC, EMBEDDINGS, OPENAI_CHAT, OPENAI_RESPONSES

PROTOCOLS = {
    "/chat/completions": OPENAI_CHAT,
    "/responses": OPENAI_RESPONSES,
    "/messages": ANTHROPIC,
    "/messages/count_tokens": ANTHROPIC,
    "/embeddings": EMBEDDINGS,
}


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """``input_tokens`` includes ``cached_tokens`` and ``cache_write_tokens``."""

    text: str = ""
    tool_calls: Sequence[ToolCall] = ()
    input_tokens: int = 10
    cached_tokens: int = 0
    output_tokens: int = 5
    reasoning: str = ""
    cache_write_tokens: int = 0
    usage: bool = True

    def __post_init__(self) -> None:
        if self.cached_tokens + self.cache_write_tokens > self.input_tokens:
            raise ValueError(
                "input_tokens includes cached_tokens and cache_write_tokens, so it cannot be less"
            )


@dataclass(frozen=True)
class Failure:
    """An HTTP error. A ``body`` is sent in place of the usual one: a str as it is, else as JSON."""

    status: int
    retry_after: float | None = None
    message: str = "The script says that this call fails."
    body: Any = field(default=None, hash=False)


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
    def protocol(self) -> str:
        """``openai-chat``, ``openai-responses``, ``anthropic`` or ``openai-embeddings``."""
        return PROTOCOLS.get(route(self.path), OPENAI_CHAT)

    @property
    def _items(self) -> list[Any]:
        items = self.body[
            "input" if self.protocol in (OPENAI_RESPONSES, EMBEDDINGS) else "messages"
        ]
        return [{"role": "user", "content": items}] if isinstance(items, str) else list(items)

    @property
    def text(self) -> str:
        """The text of the system prompt and of every message, tool results included."""
        system = self.body.get("system") or self.body.get("instructions")
        return "\n".join(_texts([system, self._items]))

    @property
    def images(self) -> list[bytes]:
        """The pictures that the messages carry inline, as image files."""
        return [data for kind, data in _media(self._items) if kind == "image"]

    @property
    def audio(self) -> list[bytes]:
        return [data for kind, data in _media(self._items) if kind == "audio"]

    @property
    def turn(self) -> int:
        """How many replies of the model the conversation already holds."""
        if self.protocol == EMBEDDINGS:
            return 0
        if self.protocol != OPENAI_RESPONSES:
            return sum(message.get("role") == "assistant" for message in self._items)
        # One reply is a run of items: its reasoning, its text and each of its calls.
        return sum(is_reply for is_reply, _ in groupby(self._items, is_from_model))

    @property
    def tools(self) -> list[str]:
        tools = self.body.get("tools") or ()
        named = (tool.get("function") or tool.get("custom") or tool for tool in tools)
        return [tool.get("name") or tool.get("type", "") for tool in named]


@dataclass(frozen=True)
class Refusal:
    """A request that did not reach the script, and the error that it got."""

    request: Request = field(repr=False)
    status: int
    message: str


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


def route(path: str) -> str:
    return path.partition("?")[0].removeprefix("/v1")


def is_from_model(item: Mapping[str, Any]) -> bool:
    kind = str(item.get("type"))
    return item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")


def _media(content: object) -> Iterator[tuple[str, bytes]]:
    match content:
        case list():
            for part in content:
                yield from _media(part)
        case {"image_url": {"url": str(url)} | str(url)} if url.startswith("data:"):
            yield "image", base64.b64decode(url.partition(",")[2])
        case {"type": "image", "source": {"data": str(data)}}:
            yield "image", base64.b64decode(data)
        case {"input_audio": {"data": str(data)}}:
            yield "audio", base64.b64decode(data)
        case {"content": inner} | {"output": inner}:
            yield from _media(inner)


def _texts(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dict) and content.get("type") != "reasoning":
        yield from _texts([content.get(key) for key in ("text", "content", "output")])
