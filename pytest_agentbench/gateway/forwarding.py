"""Passing a call on when the agent and the model speak the same protocol."""

from __future__ import annotations

import time
from collections.abc import Mapping

from pytest_agentbench.gateway.adjusting.adjuster import AdjustedRequest, RequestAdjuster
from pytest_agentbench.gateway.refusals import SET_UP, TRANSLATION, RefusedCall
from pytest_agentbench.models.estimates import estimate_usage
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.meter import Usage
from pytest_agentbench.models.protocols import chat, messages, responses
from pytest_agentbench.models.protocols.by_name import CODECS
from pytest_agentbench.models.protocols.conversation import Reasoning, Text, ToolUse
from pytest_agentbench.models.protocols.json_values import Json, mapping
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress
from pytest_agentbench.models.protocols.replies import Piece
from pytest_agentbench.models.protocols.requests import offers_tools
from pytest_agentbench.models.protocols.sse import ServerEvent

_CARRIED_HEADERS = ("anthropic-version", "anthropic-beta")


class Forwarding:
    """Adjusts the request, and leaves the reply as it is. ``Translator`` overrides this."""

    is_translated = False
    is_malformed = False
    """Whether the agent's request is known to be one that no endpoint would take."""

    def __init__(
        self,
        agent: ModelProtocol,
        body: Json,
        adjuster: RequestAdjuster,
        translated: Json | None = None,
    ) -> None:
        self.agent = agent
        self.body = body
        self.streamed = bool(body.get("stream"))
        self.has_tools = offers_tools(body)
        self.arrived = time.monotonic()
        self.outgoing = AdjustedRequest(adjuster, translated or body, translated=self.is_translated)
        self.headers: dict[str, str] = {}
        self.query = ""
        self._adjuster = adjuster
        self.start_attempt()

    def pass_on(self, headers: Mapping[str, str], query: str) -> None:
        """Keep the query, and the headers that belong to the request."""
        self.query = query
        for name in _CARRIED_HEADERS if self.agent is messages.PROTOCOL else ():
            if values := [value for key, value in headers.items() if key.lower() == name]:
                self.headers[name] = ",".join(values)

    def start_attempt(self) -> None:
        """Forget the reply of an earlier attempt."""
        self._parser = CODECS[self._adjuster.model.protocol].reply_parser(self.outgoing.body)
        self._pieces: list[str] = []

    def whole(self, text: str, reply: ReplyProgress) -> tuple[str, bool]:
        """The agent's body for a reply that came in one piece, and whether it is a stream."""
        self._parser.whole(reply.chunk)
        self._adjuster.opaque.keep(self._parser.parts)
        return text, False

    def event(self, event: ServerEvent, reply: ReplyProgress) -> str:
        self._feed(reply)
        # A client that did not ask for usage may well index choices[0] of every chunk.
        if (
            self.agent is chat.PROTOCOL
            and reply.chunk.get("usage")
            and not reply.chunk.get("choices")
        ):
            return (
                event.text if mapping(self.body.get("stream_options")).get("include_usage") else ""
            )
        return event.text

    def closing(self, reply: ReplyProgress) -> str:
        if reply.ended:
            self._feed(reply)
        self._adjuster.opaque.keep(self._parser.parts)
        return reply.closing

    def _feed(self, reply: ReplyProgress) -> list[Piece]:
        pieces = [piece for piece in self._parser.feed(reply.chunk) if piece.text]
        self._pieces += [piece.text for piece in pieces]
        return pieces

    def adjust(self, refusal: CallFailed) -> bool:
        """Change the request for another attempt, if a change is left to try."""
        return self.outgoing.adjust(refusal)

    def usage(self, reply: ReplyProgress) -> Usage:
        """The usage that the endpoint reported, or else an estimate of the reply so far."""
        if reply.usage and reply.has_final_usage:
            return Usage(reply.usage)
        parts = self._parser.parts
        said = self._pieces or [one.text for one in parts if isinstance(one, Text | Reasoning)]
        calls = [f"{one.name}{one.arguments}" for one in parts if isinstance(one, ToolUse)]
        return estimate_usage(self.outgoing.body, "".join([*said, *calls]), reply.usage)

    def refused(self, failure: CallFailed) -> RefusedCall:
        is_translation = self.is_translated and not self.is_malformed
        shaped_by = SET_UP if self._adjuster.built_in else TRANSLATION if is_translation else None
        facts = self.has_tools, self.streamed, shaped_by, self.outgoing.body, self.headers
        return RefusedCall(failure, time.monotonic(), *facts)

    def rejection(self, failure: CallFailed, status: int, text: str) -> tuple[int, str, bool]:
        """The agent's status and body for a refusal, and whether that is a stream."""
        return status, text, False

    def rejection_event(self, event: ServerEvent, failure: CallFailed) -> str:
        if self.agent is responses.PROTOCOL and "response.failed" not in event.text:
            # The stream is not read past its error, and Codex waits for response.failed.
            return self.agent.error_event(400, failure.message, failure.code)
        return event.text


class EmbeddingsForwarding(Forwarding):
    """Changes only the model's name. Without a refused setting, the vectors would be others."""

    def start_attempt(self) -> None:
        pass

    def whole(self, text: str, reply: ReplyProgress) -> tuple[str, bool]:
        return text, False

    def adjust(self, refusal: CallFailed) -> bool:
        return False

    def usage(self, reply: ReplyProgress) -> Usage:
        return Usage(reply.usage) if reply.usage else estimate_usage(self.body, "")
