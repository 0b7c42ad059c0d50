"""What the gateway knows of the Chat Completions protocol."""

from __future__ import annotations

import json
from typing import Any

from pytest_agentbench.models.failures import CallFailed, body_failure
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.spec import Model
from pytest_agentbench.models.sse import Event
from pytest_agentbench.results.record import Tokens

PATH = "/chat/completions"
# Finish reasons with which a provider owns up to a reply that it cut short.
_FAILED_FINISHES = ("error", "network_error", "insufficient_system_resource")


def parse_object(text: str | bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def error_body(message: str, kind: str) -> str:
    return json.dumps({"error": {"message": message, "type": kind, "param": None, "code": kind}})


class ChatRequest:
    """An agent's request, addressed to the model under test."""

    def __init__(self, body: dict[str, Any], model: Model) -> None:
        # "models" lists fallbacks at routers, and would let another model answer.
        self._body = {key: body[key] for key in body if key != "models"} | {"model": model.name}
        self._options = _mapping(body.get("stream_options"))
        self.streamed = bool(body.get("stream"))
        self.wants_usage = bool(self._options.get("include_usage"))
        self._adds_usage = self.streamed and not self.wants_usage

    def encode(self) -> bytes:
        added = {"stream_options": self._options | {"include_usage": True}}
        return json.dumps(self._body | added if self._adds_usage else self._body).encode()

    def withdraw_addition(self, rejection: str) -> bool:
        """Stop asking for usage if that is what the endpoint rejects: the agent did not ask."""
        if self._adds_usage and ("stream_options" in rejection or "include_usage" in rejection):
            self._adds_usage = False
            return True
        return False


class ChatReply:
    """Follows one reply, whole or event by event, for its usage and its faults."""

    def __init__(self, request: ChatRequest, model: Model) -> None:
        self._request = request
        self._model = model
        self._has_choices = False
        self.usage: Tokens | None = None
        self.finished = False
        self.ended = False

    def read_whole(self, text: str) -> None:
        self._read(parse_object(text) or {})
        if not self._has_choices:
            found = one_line(text, self._model.api_key, 120) or "an empty body"
            raise CallFailed("passing", f"the reply is no chat completion: {found}")

    def read_event(self, event: Event) -> bool:
        """Whether the agent is to see this event."""
        data = event.field("data") or event.field("error")
        if event.field("event") == "error" or event.field("error"):
            error = parse_object(data) or {"error": data}
            raise body_failure(self._model, error.get("error", error))
        if not data or event.field("event") == "ping":
            return True
        if data == "[DONE]":
            self.ended, self.finished = True, self._has_choices
            return self.finished
        chunk = parse_object(data)
        if chunk is None:
            raise CallFailed("passing", "the stream held an event that is not JSON")
        self._read(chunk)
        # A client that did not ask for usage may well index choices[0] of every chunk.
        return bool(chunk.get("choices")) or self._request.wants_usage or not chunk.get("usage")

    def _read(self, chunk: dict[str, Any]) -> None:
        listed = chunk.get("choices")
        choices = [_mapping(choice) for choice in listed] if isinstance(listed, list) else []
        for holder in (*choices, chunk):
            self.usage = read_usage(holder.get("usage")) or self.usage
            if holder.get("error") or holder.get("object") == "error":
                raise body_failure(self._model, holder.get("error") or holder)
        for choice in choices:
            reason = choice.get("finish_reason")
            if reason in _FAILED_FINISHES:
                raise CallFailed("passing", f"the reply ended with finish_reason {reason}")
            self._has_choices = True
            self.finished = self.finished or bool(reason)


def read_usage(value: object) -> Tokens | None:
    usage = _mapping(value)
    prompt, output = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    if not prompt and not output:
        return None
    cached = (
        _count(_mapping(usage.get("prompt_tokens_details")), "cached_tokens")
        or _count(usage, "prompt_cache_hit_tokens")
        or _count(usage, "cached_tokens")
    )
    if cached > prompt:  # This endpoint counts cached tokens apart.
        prompt += cached
    # Some endpoints count reasoning only in the total.
    output = max(output, _count(usage, "total_tokens") - prompt)
    return Tokens(input=prompt, cached=cached, output=output, total=prompt + output)


def _count(usage: dict[str, Any], name: str) -> int:
    value = usage.get(name)
    return int(value) if isinstance(value, int | float) and 0 < value < 2**53 else 0


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
