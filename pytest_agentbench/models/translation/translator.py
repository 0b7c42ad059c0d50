"""One call between two protocols."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Callable, Mapping

from pytest_agentbench.models import chat, messages, responses
from pytest_agentbench.models.failures import CallFailed, error_message
from pytest_agentbench.models.ledger import Meter
from pytest_agentbench.models.passage import WIRES, Passage
from pytest_agentbench.models.spec import Model
from pytest_agentbench.models.sse import Event
from pytest_agentbench.models.translation import (
    chat_agent,
    chat_model,
    messages_agent,
    messages_model,
    responses_agent,
    responses_model,
    responses_request,
    sides,
)
from pytest_agentbench.models.translation.conversation import (
    Conversation,
    Part,
    Reasoning,
    Stop,
    Text,
    Untranslatable,
    calls_of,
)
from pytest_agentbench.models.translation.memory import Memory
from pytest_agentbench.models.wire import Json, Reply, Wire, parse_object
from pytest_agentbench.results.record import Tokens

_AGENTS: dict[str, tuple[Callable[[Json], Conversation], type[sides.Writer]]] = {
    chat.WIRE.name: (chat_agent.read_request, chat_agent.Writer),
    responses.WIRE.name: (responses_request.read_request, responses_agent.Writer),
    messages.WIRE.name: (messages_agent.read_request, messages_agent.Writer),
}
_Write = Callable[[Conversation, set[str]], Json]
_MODELS: dict[str, tuple[_Write, Callable[[], sides.Reader], tuple[str, ...]]] = {
    chat.WIRE.name: (chat_model.write_request, chat_model.Reader, chat_model.OPTIONAL),
    responses.WIRE.name: (
        responses_model.write_request,
        responses_model.Reader,
        responses_model.OPTIONAL,
    ),
    messages.WIRE.name: (
        messages_model.write_request,
        messages_model.Reader,
        messages_model.OPTIONAL,
    ),
}
_SAMPLING = ("temperature", "top_p")
_OVERLONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|prompt exceeds max"
    r"|exceed(s|ed) .{0,30}(number of tokens|token limit)|range of input length",
    re.IGNORECASE,
)
_OUTPUT_LIMIT = re.compile(r"max_tokens\D+\d+ > (\d{1,9})")
_KEEP_ALIVE_SECONDS = 10


class Translator(Passage):
    """Raises Untranslatable for a request that is malformed or has no counterpart."""

    def __init__(self, agent: Wire, body: Json, model: Model, memory: Memory, meter: Meter) -> None:
        super().__init__(agent, body, model)
        self._model, self._memory, self._meter = model, memory, meter
        self._refused = set(memory.refused)
        self._by_length = False  # A refusal that holds for this call alone.
        read, self._writer_class = _AGENTS[agent.name]
        self._write, self._reader_class, self._optional = _MODELS[model.protocol]
        try:
            self._asked = read(body)
            for tool in self._asked.tools:
                tool.schema = {"type": "object", "properties": {}} | tool.schema
            for turn in self._asked.turns:
                if turn.role == "assistant":
                    memory.restore(turn)
            self._compose()
        except (LookupError, TypeError, AttributeError, ValueError, RecursionError) as error:
            raise Untranslatable(f"a malformed request ({type(error).__name__}: {error})") from None
        if dropped := self._asked.dropped_tools:
            names = ", ".join(map(str, dropped))[:200]
            meter.remark("offered a provider's own tool, which was left out in translation", names)
        self.begin()

    def _compose(self) -> None:
        sent = self._write(self._asked, self._refused)
        if "thinking" not in sent or "thinking" in self._refused:
            sent |= {name: self.body[name] for name in _SAMPLING if self.body.get(name) is not None}
        self._sent = {name: sent[name] for name in sent if name not in self._refused}
        if self.body.get("stream"):
            self._sent["stream"] = True
        self.request = WIRES[self._model.protocol].request(self._sent, self._model)

    def carry(self, headers: Mapping[str, str], query: str) -> None:
        """They mean nothing in another protocol."""

    def adjust(self, rejection: str) -> bool:
        """The agent cannot know what another protocol's endpoint takes, so it is not blamed."""
        if super().adjust(rejection):
            return True
        message = error_message(rejection)[:400]
        limit = _OUTPUT_LIMIT.search(message)
        if limit and 0 < int(limit[1]) < self._sent.get("max_tokens", 0):
            self._asked.max_tokens = int(limit[1])
            self._compose()
            return True
        before = self._sent
        for name in (*self._optional, *_SAMPLING):
            if name not in self._refused and re.search(rf"\b{name}(\b|_content)", message, re.I):
                self._refused.add(name)
                self._compose()
                if self._sent != before:
                    self._by_length |= bool(_OVERLONG.search(message))
                    return True
                self._refused.remove(name)
        return False

    def begin(self) -> None:
        self._reader = self._reader_class()
        self._writer = self._writer_class(self._asked, self.body, self._model.name)
        self._streamed: set[type] = set()
        self._opened = False
        self._spoke = time.monotonic()

    def whole(self, text: str, reply: Reply) -> tuple[str, bool]:
        self._reader.whole(parse_object(text) or {})
        if self.request.streamed:
            return self._finish(reply), True
        parts, stop = self._settle()
        return json.dumps(self._writer.whole(parts, stop, reply.usage or Tokens())), False

    def event(self, event: Event, reply: Reply) -> str:
        pieces = [piece for piece in self._feed(event) if piece.text]
        now = time.monotonic()
        # Tool calls are held until they are whole, which can outlast an agent's idle timeout.
        if not pieces and not (reply.begun and now - self._spoke > _KEEP_ALIVE_SECONDS):
            return ""
        self._spoke = now
        self._streamed.update(map(type, pieces))
        text = self._open(reply)
        return text + ("".join(map(self._writer.piece, pieces)) or self._writer.keep_alive())

    def closing(self, reply: Reply) -> str:
        self._feed(Event(tuple(reply.closing.split("\n"))))
        return self._finish(reply)

    def _feed(self, event: Event) -> list[sides.Piece]:
        return self._reader.feed(parse_object(event.field("data")) or {})

    def _open(self, reply: Reply) -> str:
        opened, self._opened = self._opened, True
        return "" if opened else self._writer.opening(reply.usage or Tokens())

    def _finish(self, reply: Reply) -> str:
        parts, stop = self._settle()
        text = self._open(reply)
        for part in parts:
            if isinstance(part, Text | Reasoning) and type(part) not in self._streamed:
                text += self._writer.piece(part)
        return text + self._writer.closing(calls_of(parts), stop, reply.usage or Tokens())

    def _settle(self) -> tuple[list[Part], Stop]:
        parts, stop = self._reader.parts, self._reader.stop
        self._memory.keep(parts)
        if self._refused - self._memory.refused:
            names = ", ".join(sorted(self._refused))
            self._meter.remark("had to be translated again, without a refused parameter", names)
            if not self._by_length:
                self._memory.refused |= self._refused
        shown = [part for part in parts if not isinstance(part, Text | Reasoning) or part.text]
        return shown, "tools" if stop == "end" and calls_of(parts) else stop

    def rejection(self, status: int, text: str) -> tuple[int, str, bool]:
        message, code = self._reword(error_message(text), text[:1000])
        if code and self.agent is responses.WIRE and self.request.streamed:
            # As at OpenAI. Codex recognises an overlong context in no other form.
            return 200, self.agent.error_event(400, message, code), True
        status = 413 if status == 413 and not code else 400
        return status, self.agent.error_body(status, message, code), False

    def rejection_event(self, event: Event, failure: CallFailed) -> str:
        return self.agent.error_event(400, *self._reword(failure.message, failure.code or ""))

    def _reword(self, message: str, context: str) -> tuple[str, str | None]:
        """Agents compact their history only on their own provider's words for this error."""
        if not _OVERLONG.search(f"{message[:400]} {context}"):
            return message, None
        words = "prompt is too long"
        if self.agent is not messages.WIRE:
            words = "Your input exceeds the context window of this model (maximum context length)"
        return f"{words}: {message}", "context_length_exceeded"
