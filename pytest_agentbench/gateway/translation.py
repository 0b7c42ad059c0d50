"""Translating a call when the agent and the model speak different protocols."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping

from pytest_agentbench.gateway.adjusting.adjuster import RequestAdjuster
from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.gateway.forwarding import Forwarding
from pytest_agentbench.gateway.reply_memory import ReplyMemory
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.protocols import messages, responses
from pytest_agentbench.models.protocols.by_name import CODECS
from pytest_agentbench.models.protocols.conversation import (
    MalformedRequest,
    Part,
    Placeholder,
    Reasoning,
    Stop,
    Text,
    ToolUse,
    calls_of,
)
from pytest_agentbench.models.protocols.json_values import Json
from pytest_agentbench.models.protocols.protocol import ModelProtocol, ReplyProgress
from pytest_agentbench.models.protocols.sse import ServerEvent
from pytest_agentbench.results.record import Tokens

_SAMPLING = ("temperature", "top_p")
_KEEP_ALIVE_SECONDS = 10


class Translator(Forwarding):
    """Raises Untranslatable for a request that is malformed or has no counterpart."""

    is_translated = True

    def __init__(
        self,
        agent: ModelProtocol,
        body: Json,
        adjuster: RequestAdjuster,
        memory: ReplyMemory,
        log: CallLog,
    ) -> None:
        model, self._memory = adjuster.model, memory
        try:
            asked = self._asked = CODECS[agent.name].parse_request(body).conversation()
            asked.effort = asked.effort or model.traits.reasoning_effort
            for tool in asked.tools:
                tool.schema = {"type": "object", "properties": {}} | tool.schema
            for turn in asked.turns:
                if turn.role == "assistant":
                    memory.restore(turn)
            outgoing = CODECS[model.protocol].write_request(asked)
            self.is_malformed = asked.is_malformed
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            raise MalformedRequest(
                f"a malformed request ({type(error).__name__}: {error})"
            ) from None
        if "thinking" not in outgoing:
            outgoing |= {name: body[name] for name in _SAMPLING if body.get(name) is not None}
        if body.get("stream"):
            outgoing["stream"] = True
        if dropped := asked.dropped_tools:
            names = ", ".join(map(str, dropped))[:200]
            log.remark("offered a provider's own tool, which was left out in translation", names)
        super().__init__(agent, body, adjuster, outgoing)

    def pass_on(self, headers: Mapping[str, str], query: str) -> None:
        """Drop the headers and the query, which mean nothing in another protocol."""

    def start_attempt(self) -> None:
        super().start_attempt()
        self._writer = CODECS[self.agent.name].reply_writer(
            self._asked, self.body, self._adjuster.model.name
        )
        self._streamed: set[type] = set()
        self._opened = False
        self._last_sent_at = time.monotonic()

    def whole(self, text: str, reply: ReplyProgress) -> tuple[str, bool]:
        self._parser.whole(reply.chunk)
        if self.streamed:
            return self._finish(reply), True
        parts, stop = self._final_parts()
        return json.dumps(self._writer.whole(parts, stop, self.usage(reply).tokens)), False

    def event(self, event: ServerEvent, reply: ReplyProgress) -> str:
        pieces = self._feed(reply)
        now = time.monotonic()
        # Tool calls are held until they are whole, which can outlast an agent's idle timeout.
        if not pieces and not (reply.begun and now - self._last_sent_at > _KEEP_ALIVE_SECONDS):
            return ""
        self._last_sent_at = now
        self._streamed.update(map(type, pieces))
        text = self._open(reply)
        return text + ("".join(map(self._writer.piece, pieces)) or self._writer.keep_alive())

    def closing(self, reply: ReplyProgress) -> str:
        if reply.ended:
            self._feed(reply)
        return self._finish(reply)

    def _open(self, reply: ReplyProgress) -> str:
        opened, self._opened = self._opened, True
        return "" if opened else self._writer.opening(reply.usage or Tokens())

    def _finish(self, reply: ReplyProgress) -> str:
        parts, stop = self._final_parts()
        text = self._open(reply)
        for part in parts:
            if isinstance(part, Text | Reasoning) and type(part) not in self._streamed:
                text += self._writer.piece(part)
        return text + self._writer.closing(calls_of(parts), stop, self.usage(reply).tokens)

    def _final_parts(self) -> tuple[list[Part], Stop]:
        parts, stop = list(filter(_is_translatable, self._parser.parts)), self._parser.stop
        self._memory.keep(parts)
        shown = [part for part in parts if not isinstance(part, Text | Reasoning) or part.text]
        return shown, "tools" if stop == "end" and calls_of(parts) else stop

    def rejection(self, failure: CallFailed, status: int, text: str) -> tuple[int, str, bool]:
        message, code = self._reword(failure)
        if code and self.agent is responses.PROTOCOL and self.streamed:
            # As at OpenAI. Codex recognises an overlong context in no other form.
            return 200, self.agent.error_event(400, message, code), True
        status = 413 if status == 413 and not code else 400
        return status, self.agent.error_body(status, message, code), False

    def rejection_event(self, event: ServerEvent, failure: CallFailed) -> str:
        return self.agent.error_event(400, *self._reword(failure))

    def _reword(self, failure: CallFailed) -> tuple[str, str | None]:
        """Reword an overlong context, since agents compact only on their provider's words."""
        if not failure.is_overlong:
            return failure.message, None
        words = "prompt is too long"
        if self.agent is not messages.PROTOCOL:
            words = "Your input exceeds the context window of this model (maximum context length)"
        return f"{words}: {failure.message}", "context_length_exceeded"


def _is_translatable(part: Part) -> bool:
    """The agent offered only functions, so it could do nothing with any other call."""
    if isinstance(part, ToolUse):
        return part.kind == "function"
    return not isinstance(part, Placeholder)
