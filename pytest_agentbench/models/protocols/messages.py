"""The Anthropic Messages protocol's errors and usage, and how to tell that a reply is complete."""

from __future__ import annotations

import json

from pytest_agentbench.models.protocols.json_values import Json, count, mapping
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress
from pytest_agentbench.models.protocols.sse import named_event
from pytest_agentbench.models.spec import Model
from pytest_agentbench.results.record import Tokens

VERSION = "2023-06-01"
_INPUTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_ERROR_TYPES = {401: "authentication_error", 404: "not_found_error", 413: "request_too_large"}


def error_body(status: int, message: str, code: str | None) -> str:
    kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return json.dumps({"type": "error", "error": {"type": kind, "message": message}})


def error_event(status: int, message: str, code: str | None) -> str:
    return f"event: error\ndata: {error_body(status, message, code)}\n\n"


class MessagesProgress(ReplyProgress):
    noun = "message"
    closing = named_event("message_stop")

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._figures: Json = {}

    def _read_body(self, body: Json) -> bool:
        self._raise_error_in(body)
        self._read_usage(mapping(body.get("usage")))
        return isinstance(body.get("content"), list)

    def _read_chunk(self, chunk: Json) -> None:
        self._raise_error_in(chunk)
        kind = chunk.get("type")
        if kind == "message_start":
            self._read_body(mapping(chunk.get("message")))
        elif kind == "message_stop":
            self.ended, self.finished = True, self.begun
        elif kind != "ping":
            self.begun = True
        if kind == "message_delta":
            self._read_usage(mapping(chunk.get("usage")))
            self.finished = self.finished or bool(mapping(chunk.get("delta")).get("stop_reason"))

    def _read_usage(self, usage: Json) -> None:
        """Figures are running totals, and a later event may leave some out or send zeros."""
        if any(count(usage, name) for name in _INPUTS):
            self._figures |= {name: usage[name] for name in _INPUTS if usage.get(name) is not None}
        if output := count(usage, "output_tokens"):
            self._figures["output_tokens"] = output
        fresh, cached, written = (count(self._figures, name) for name in _INPUTS)
        prompt, output = fresh + cached + written, count(self._figures, "output_tokens")
        if prompt or output:
            self.usage = Tokens(prompt, cached, output, prompt + output, cache_write=written)


PROTOCOL = ModelProtocol("anthropic", "/messages", MessagesProgress, error_body, error_event)
