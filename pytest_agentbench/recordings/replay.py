"""A stand-in for the gateway that answers from a recording."""

from __future__ import annotations

import secrets
import socket
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from pytest_agentbench.core import loop
from pytest_agentbench.models.meter import Meter, Usage
from pytest_agentbench.models.spec import EMBEDDINGS
from pytest_agentbench.recordings.embeddings import EmbeddingsMatcher
from pytest_agentbench.recordings.exact import RequestComparer
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.matching import Diverged, Matcher
from pytest_agentbench.recordings.recording import RecordedCall, Recording
from pytest_agentbench.results.record import Tokens

if TYPE_CHECKING:
    from pytest_agentbench.recordings.server import ReplayServer


class Replayer:
    """Serves one trial's model calls from a recording.

    Just before each reply is sent, ``on_reply`` and then ``on_exchange`` run on the loop.
    ``on_reply`` gets the time at which the reply ended in the recorded trial. Conversations may
    overtake each other, so it can be earlier than the last. ``divergence`` describes the first
    request that had no reply; other conversations go on, unless the replay is ``exact``.
    """

    def __init__(
        self,
        recording: Recording,
        on_exchange: Callable[[Exchange], None],
        on_reply: Callable[[float], None],
        meter: Meter | None = None,
        exact: RequestComparer | None = None,
    ) -> None:
        self.token = f"sk-agentbench-{secrets.token_hex(16)}"
        self.meter = meter or Meter()
        self.divergence: str | None = None
        self.reused = 0
        self._model = recording.model
        self._is_exact = exact is not None
        self._matcher: Matcher | None = Matcher(recording, exact)
        self._last_notes: list[str] = []
        self._embeddings = EmbeddingsMatcher(recording.calls, exact)
        self._on_exchange = on_exchange
        self._on_reply = on_reply
        self._server: ReplayServer | None = None

    @property
    def tokens(self) -> Tokens:
        return self.meter.tokens

    @property
    def calls(self) -> int:
        return self.meter.calls

    @property
    def notes(self) -> list[str]:
        matcher = self._matcher
        return [*(matcher.notes if matcher else self._last_notes), *self._embeddings.notes]

    def __enter__(self) -> Self:
        from pytest_agentbench.recordings.server import ReplayServer

        async def start() -> ReplayServer:
            return ReplayServer(self._model, self.token, self.answer)

        self._server = loop.call(start())
        return self

    def __exit__(self, *exception: object) -> None:
        if self._server is not None:
            loop.call(self._server.disconnect())
        self._server = None
        if self._matcher:
            # It holds the conversation several times over, and grading needs that memory.
            self._last_notes, self._matcher = self._matcher.notes, None

    def accept(self, sock: socket.socket) -> None:
        """Take over a connected socket and serve HTTP on it. Never blocks."""
        if server := self._server:
            loop.submit(server.serve(sock))
        else:
            sock.close()

    def answer(self, protocol: str, request: dict[str, Any]) -> RecordedCall:
        """Raises Diverged."""
        started = time.monotonic()
        if not (matcher := self._matcher):
            raise Diverged("the replay has ended.")
        if self._is_exact and self.divergence:
            raise Diverged(self.divergence)
        try:
            if protocol == EMBEDDINGS:
                call = self._embeddings.take(request)
            else:
                # The recorder may fall behind, and whole requests would pile up in its queue.
                request = matcher.parts.share(request)
                call = matcher.take(protocol, request)
        except Diverged as error:
            self.divergence = self.divergence or str(error)
            raise
        self._on_reply(call.at)
        if not call.rejected:
            usage = Usage(call.tokens or Tokens(), call.estimated)
            self.meter.part(call.model).charge(usage, free=True)
            self.reused += usage.tokens.total
        reply = (call.status, call.streamed, call.reply, call.tokens, started, time.monotonic())
        self._on_exchange(
            Exchange(protocol, request, *reply, call.estimated, call.model, call.cost)
        )
        return call
