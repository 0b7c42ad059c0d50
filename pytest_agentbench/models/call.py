"""One call of an agent, carried to the endpoint and back."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable

import aiohttp
from aiohttp import web

from pytest_agentbench.models.attempt import Attempt
from pytest_agentbench.models.exchange import Exchange
from pytest_agentbench.models.failures import CallFailed, Retries, status_failure
from pytest_agentbench.models.ledger import Health, Meter
from pytest_agentbench.models.passage import Passage
from pytest_agentbench.models.redaction import redact_error, redact_reply
from pytest_agentbench.models.sse import Event, EventSplitter
from pytest_agentbench.models.upstream import Upstream
from pytest_agentbench.models.wire import Reply
from pytest_agentbench.results.record import Tokens

_EVENT_STREAM = "text/event-stream"


def json_response(status: int, text: str) -> web.Response:
    return web.Response(status=status, text=text, content_type="application/json")


class Call:
    """Retries out of the agent's sight until the first part of a reply has gone to it.

    A reply is read to its end even when the agent hangs up, because its usage comes last.
    """

    def __init__(
        self,
        incoming: web.BaseRequest,
        passage: Passage,
        upstream: Upstream,
        meter: Meter,
        health: Health,
        on_exchange: Callable[[Exchange], None],
    ) -> None:
        self._incoming = incoming
        self._passage = passage
        self._on_exchange = on_exchange
        self._sent: list[str] = []
        self._held = ""
        self._upstream = upstream
        self._model = upstream.model
        self._meter = meter
        self._health = health
        self._stream: web.StreamResponse | None = None
        self._delivered = False
        self.attempt = Attempt(upstream)

    @property
    def _abandoned(self) -> bool:
        transport = self._incoming.transport
        return transport is None or transport.is_closing()

    async def run(self) -> web.StreamResponse:
        """Raises CallFailed when the endpoint fails in a way that cannot be hidden."""
        retries = Retries(self._upstream.patience)
        while True:
            self.attempt = Attempt(self._upstream)
            started = self.attempt.started
            try:
                response = await self._try()
            except CallFailed as failure:
                if self._abandoned and self._health.answered_after(started):
                    return await self.report(str(failure))  # The agent has moved on.
                self._health.failed(str(failure))
                self._meter.wait(started, time.monotonic())
                if self._stream is not None or self._abandoned:
                    raise
                pause = retries.pause_after(failure, started)
                self._meter.wait(started, time.monotonic() + pause)
                await asyncio.sleep(pause)
                if self._abandoned:
                    raise
                self._meter.remark("failed at the endpoint and had to be repeated")
            else:
                if self._delivered or not self._abandoned:
                    self._health.answered(started)
                return response

    async def report(self, reason: str) -> web.StreamResponse:
        """Tell the agent of a failure, in whatever way is still open."""
        agent, message = self._passage.agent, f"The model endpoint failed: {reason}"
        if self._stream is None:
            return json_response(502, agent.error_body(502, message, None))
        await self._send(agent.error_event(502, message, None))
        # Without a proper end, no client can take the part for the whole.
        if transport := self._incoming.transport:
            transport.close()
        return self._stream

    async def _try(self) -> web.StreamResponse:
        passage, request = self._passage, self._passage.request
        passage.begin()
        self._held = ""
        reply = self._upstream.wire.reply(request, self._model)
        posted = self._upstream.post(request.payload(), passage.headers, passage.query)
        answer = await self.attempt.wait_for(posted)
        async with answer:
            streamed = answer.content_type == _EVENT_STREAM or (
                request.streamed and answer.content_type != "application/json"
            )
            if answer.status == 200 and streamed:
                return await self._relay_stream(answer, reply)
            text = (await self.attempt.wait_for(answer.read())).decode("utf-8-sig", "replace")
        if answer.status != 200:
            failure = status_failure(self._model, answer.status, text, answer.headers)
            if failure.kind == "request" and passage.adjust(text):
                return await self._try()
            return self._pass_on(failure, answer.status, text)
        try:
            reply.read_whole(text)
        except CallFailed as failure:
            return self._pass_on(failure, 200, text)
        text, streamed = passage.whole(text, reply)
        self._meter.count(reply.usage)
        return self._answer(200, redact_reply(text, self._model.api_key), streamed, reply.usage)

    def _pass_on(self, failure: CallFailed, status: int, text: str) -> web.Response:
        if failure.kind != "request":
            raise failure
        self._note_rejection(failure)
        text = redact_error(text, self._model.api_key)
        return self._answer(*self._passage.rejection(status, text), None)

    def _note_rejection(self, failure: CallFailed) -> None:
        self._meter.remark("had a request that the endpoint rejected", example=str(failure))

    def _answer(self, status: int, text: str, streamed: bool, usage: Tokens | None) -> web.Response:
        self._announce(status, text, streamed, usage)
        kind = _EVENT_STREAM if streamed else "application/json"
        return web.Response(status=status, text=text, content_type=kind)

    def _announce(self, status: int, text: str, streamed: bool, usage: Tokens | None) -> None:
        if self._delivered or not self._abandoned:
            passage = self._passage
            asked, times = (passage.agent.name, passage.body), (passage.arrived, time.monotonic())
            self._on_exchange(Exchange(*asked, status, streamed, text, usage, *times))

    async def _relay_stream(
        self, answer: aiohttp.ClientResponse, reply: Reply
    ) -> web.StreamResponse:
        rejection = None
        try:
            rejection = await self._relay_events(answer, reply)
        except CallFailed:
            # A connection lost after the finish reason costs only the usage.
            if not reply.finished:
                raise
        finally:
            answered = reply.finished or self._stream is not None
            if reply.usage is not None if rejection else answered:
                self._meter.count(reply.usage)
        last = self._held + (rejection or self._passage.closing(reply))
        last = redact_reply(last, self._model.api_key)
        self._announce(200, "".join(self._sent) + last, True, reply.usage)
        await self._send(last)
        assert self._stream is not None
        return self._stream

    async def _relay_events(self, answer: aiohttp.ClientResponse, reply: Reply) -> str | None:
        """All but the last event. Returns the agent's own error, if the stream ends in one."""
        splitter = EventSplitter()
        while True:
            data = await self.attempt.wait_for(answer.content.readany())
            for event in splitter.feed(data):
                try:
                    visible = reply.read_event(event)
                except CallFailed as failure:
                    if failure.kind != "request":
                        raise
                    self._note_rejection(failure)
                    text = self._passage.rejection_event(event, failure)
                    return redact_error(text, self._model.api_key)
                if reply.ended:
                    break
                if visible:
                    await self._relay_event(event, reply)
            if reply.ended or not data:
                break
        if not reply.finished:
            raise CallFailed("passing", "the stream ended before the reply was complete")
        return None

    async def _relay_event(self, event: Event, reply: Reply) -> None:
        # Neither a keep-alive nor a preamble is a reason to give up the chance to retry.
        if event.is_keep_alive and self._stream is None:
            return
        self._held += self._passage.event(event, reply)
        if reply.begun and self._held:
            text, self._held = self._held, ""
            await self._send(redact_reply(text, self._model.api_key))
        if not event.is_keep_alive:
            self.attempt.heard()

    async def _send(self, text: str) -> None:
        self._sent.append(text)
        with contextlib.suppress(ConnectionError):
            if self._stream is None:
                headers = {"Content-Type": _EVENT_STREAM, "Cache-Control": "no-cache"}
                self._stream = web.StreamResponse(headers=headers)
                await self._stream.prepare(self._incoming)
                self._delivered = True
                self._health.answering(self.attempt.started)
            await self._stream.write(text.encode())
