"""What every model protocol has: a path, a form for errors, and a way to follow a reply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from pytest_agentbench.models.failures import CallFailed, body_failure
from pytest_agentbench.models.protocols.json_values import Json, parse_object
from pytest_agentbench.models.protocols.sse import ServerEvent
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.record import Tokens


def openai_tokens(prompt: int, cached: int, written: int, output: int, total: int) -> Tokens | None:
    if not prompt and not output:
        return None
    if cached + written > prompt:  # This endpoint counts cached tokens apart.
        prompt += cached + written
    # Some endpoints count reasoning only in the total.
    output = max(output, total - prompt)
    return Tokens(prompt, cached, output, prompt + output, cache_write=written)


class ReplyProgress(ABC):
    """Follows one reply, whole or event by event, for its usage and its faults.

    ``finished``: the content is complete. ``ended``: the stream's last event has come, and
    ``closing`` is that event. ``begun``: there has been more than a preamble. ``chunk`` is the data
    of the last event, or the whole body.
    """

    noun: str
    closing = ""

    def __init__(self, model: Model) -> None:
        self.chunk: Json = {}
        self._model = model
        self.usage: Tokens | None = None
        self.begun = self.finished = self.ended = False

    def read_whole(self, text: str) -> None:
        self.chunk = parse_object(text) or {}
        if not self._read_body(self.chunk):
            found = one_line(text, self._model.api_key, 120) or "an empty body"
            raise CallFailed("passing", f"the reply is no {self.noun}: {found}")
        self.begun = self.finished = True

    def read_event(self, event: ServerEvent) -> None:
        self.chunk = {}
        data = event.field("data") or event.field("error")
        if event.field("event") == "error" or event.field("error"):
            error = parse_object(data) or {"error": data}
            raise body_failure(self._model, error.get("error", error))
        if event.is_keep_alive:
            return
        if data == "[DONE]":
            self._read_done()
            return
        chunk = parse_object(data)
        if chunk is None:
            raise CallFailed("passing", "the stream held an event that is not JSON")
        self.chunk = chunk
        self._read_chunk(chunk)
        if self.ended:
            self.closing = event.text

    @property
    def has_final_usage(self) -> bool:
        """Whether ``usage`` counts the whole reply, and not only its start."""
        return self.usage is not None and self.finished

    def _read_done(self) -> None:
        self.ended = True

    def _raise_error_in(self, holder: Json) -> None:
        if holder.get("error") or "error" in (holder.get("object"), holder.get("type")):
            raise body_failure(self._model, holder.get("error") or holder)

    @abstractmethod
    def _read_body(self, body: Json) -> bool:
        """Whether it is a reply of this protocol."""

    @abstractmethod
    def _read_chunk(self, chunk: Json) -> None: ...


@dataclass(frozen=True)
class ModelProtocol:
    """One protocol. ``path`` follows ``/v1``; errors take a status, a message and a code."""

    name: str
    path: str
    reply: Callable[[Model], ReplyProgress]
    error_body: Callable[[int, str, str | None], str]
    error_event: Callable[[int, str, str | None], str]
