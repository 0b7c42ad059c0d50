"""One call of an agent, carried to the endpoint and back."""

from __future__ import annotations

import asyncio
import contextlib
import time

import aiohttp
from aiohttp import web

from pytest_agentbench.models.attempt import Attempt
from pytest_agentbench.models.chat import ChatReply, ChatRequest, error_body
from pytest_agentbench.models.failures import CallFailed, Retries, status_failure
from pytest_agentbench.models.ledger import Health, Meter
from pytest_agentbench.models.redaction import redact_error, redact_reply
from pytest_agentbench.models.sse import Event, EventSplitter
from pytest_agentbench.models.upstream import Upstream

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
        request: ChatRequest,
        upstream: Upstream,
        meter: Meter,
        health: Health,
    ) -> None:
        self._incoming = incoming
        self._request = request
        self._upstream = upstream
        self._model = upstream.model
        self._meter = meter
        self._health = health
        self._stream: web.StreamResponse | None = None
        self._delivered = False
        self._rejected = False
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
        body = error_body(f"The model endpoint failed: {reason}", "server_error")
        if self._stream is None:
            return json_response(502, body)
        await self._send(f"data: {body}\n\n")
        # Without a proper end, no client can take the part for the whole.
        if transport := self._incoming.transport:
            transport.close()
        return self._stream

    async def _try(self) -> web.StreamResponse:
        answer = await self.attempt.wait_for(self._upstream.post(self._request.encode()))
        async with answer:
            streamed = answer.content_type == _EVENT_STREAM or (
                self._request.streamed and answer.content_type != "application/json"
            )
            if answer.status == 200 and streamed:
                return await self._relay_stream(answer)
            text = (await self.attempt.wait_for(answer.read())).decode("utf-8-sig", "replace")
        if answer.status != 200:
            failure = status_failure(self._model, answer.status, text, answer.headers)
            if failure.kind == "request" and self._request.withdraw_addition(text):
                return await self._try()
            return self._pass_on(failure, answer.status, text)
        reply = ChatReply(self._request, self._model)
        try:
            reply.read_whole(text)
        except CallFailed as failure:
            return self._pass_on(failure, 200, text)
        self._meter.count(reply.usage)
        return json_response(200, redact_reply(text, self._model.api_key))

    def _pass_on(self, failure: CallFailed, status: int, text: str) -> web.Response:
        if failure.kind != "request":
            raise failure
        self._note_rejection(failure)
        return json_response(status, redact_error(text, self._model.api_key))

    def _note_rejection(self, failure: CallFailed) -> None:
        self._rejected = True
        self._meter.remark("had a request that the endpoint rejected", example=str(failure))

    async def _relay_stream(self, answer: aiohttp.ClientResponse) -> web.StreamResponse:
        reply = ChatReply(self._request, self._model)
        try:
            await self._relay_events(answer, reply)
        except CallFailed:
            # A connection lost after the finish reason costs only the usage.
            if not reply.finished:
                raise
        finally:
            if self._stream is not None and not (self._rejected and reply.usage is None):
                self._meter.count(reply.usage)
        if not self._rejected:
            await self._send("data: [DONE]\n\n")
        assert self._stream is not None
        return self._stream

    async def _relay_events(self, answer: aiohttp.ClientResponse, reply: ChatReply) -> None:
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
                    await self._send(redact_error(event.text, self._model.api_key))
                    return
                if reply.ended:
                    break
                if visible:
                    await self._relay_event(event)
            if reply.ended or not data:
                break
        if not reply.finished:
            raise CallFailed("passing", "the stream ended before the reply was complete")

    async def _relay_event(self, event: Event) -> None:
        # A keep-alive is no sign of progress, and no reason to give up the chance to retry.
        progress = bool(event.field("data")) and event.field("event") != "ping"
        if progress or self._stream is not None:
            await self._send(redact_reply(event.text, self._model.api_key))
        if progress:
            self.attempt.heard()

    async def _send(self, text: str) -> None:
        with contextlib.suppress(ConnectionError):
            if self._stream is None:
                headers = {"Content-Type": _EVENT_STREAM, "Cache-Control": "no-cache"}
                self._stream = web.StreamResponse(headers=headers)
                await self._stream.prepare(self._incoming)
                self._delivered = True
                self._health.answering(self.attempt.started)
            await self._stream.write(text.encode())
