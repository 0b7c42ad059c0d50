"""The way from an agent's protocol to its model's, and back."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping

from pytest_agentbench.models import chat, messages, responses
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.spec import Model
from pytest_agentbench.models.sse import Event
from pytest_agentbench.models.wire import Json, Reply, Wire

WIRES = {wire.name: wire for wire in (chat.WIRE, responses.WIRE, messages.WIRE)}
_CARRIED_HEADERS = ("anthropic-version", "anthropic-beta")
_BYTES_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1600


class Passage:
    """Both speak one protocol, so everything stays as it is. A translation overrides this."""

    def __init__(self, agent: Wire, body: Json, model: Model) -> None:
        self.agent = agent
        self.body = body
        self.arrived = time.monotonic()
        self.request = WIRES[model.protocol].request(body, model)
        self.headers: dict[str, str] = {}
        self.query = ""

    def carry(self, headers: Mapping[str, str], query: str) -> None:
        """Take along what belongs to the request beside its body."""
        self.query = query
        for name in _CARRIED_HEADERS if self.agent is messages.WIRE else ():
            if values := [value for key, value in headers.items() if key.lower() == name]:
                self.headers[name] = ",".join(values)

    def adjust(self, rejection: str) -> bool:
        """Whether the request is worth another try, without a choice that was the gateway's."""
        return self.request.withdraw_addition(rejection)

    def begin(self) -> None:
        """Forget the reply of an earlier attempt."""

    def whole(self, text: str, reply: Reply) -> tuple[str, bool]:
        """The agent's body for a reply that came in one piece, and whether it is a stream."""
        return text, False

    def event(self, event: Event, reply: Reply) -> str:
        return event.text

    def closing(self, reply: Reply) -> str:
        return reply.closing

    def rejection(self, status: int, text: str) -> tuple[int, str, bool]:
        """The agent's status and body for its own error, and whether that is a stream."""
        return status, text, False

    def rejection_event(self, event: Event, failure: CallFailed) -> str:
        if self.agent is responses.WIRE and "response.failed" not in event.text:
            # The stream is not read past its error, and Codex waits for response.failed.
            return self.agent.error_event(400, failure.message, failure.code)
        return event.text


def estimate_tokens(body: Json) -> int:
    """A rough size of a Messages request, for an endpoint that cannot count it."""
    pending = [body.get(name) for name in ("system", "messages", "tools")]
    size = 0
    while pending:
        value = pending.pop()
        if isinstance(value, dict) and value.get("type") == "base64":
            size += _TOKENS_PER_IMAGE * _BYTES_PER_TOKEN
        elif isinstance(value, dict):
            pending += [value[key] for key in value if key != "signature"]
        elif isinstance(value, list):
            pending += value
        elif value is not None:
            size += len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return size // _BYTES_PER_TOKEN + 1
