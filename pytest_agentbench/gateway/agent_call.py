"""Sending one call of an agent to the endpoint, and the reply back."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable

import aiohttp
from aiohttp import web

from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.gateway.endpoint_health import EndpointHealth
from pytest_agentbench.gateway.forwarding import Forwarding
from pytest_agentbench.gateway.upstream import Upstream
from pytest_agentbench.models.api_server import error_response, text_response
from pytest_agentbench.models.failures import CallFailed, status_failure
from pytest_agentbench.models.meter import Meter, Usage
from pytest_agentbench.models.protocols.protocol import ReplyProgress
from pytest_agentbench.models.protocols.sse import EventSplitter, ServerEvent
from pytest_agentbench.models.redaction import redact_error, redact_reply
from pytest_agentbench.models.retries import Retries
from pytest_agentbench.models.watchdog import AttemptWatchdog
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.results.record import Tokens

_EVENT_STREAM = "text/event-stream"


class _RetryAdjusted(Exception):
    """The request was refused, and has been adjusted for another attempt."""


class AgentCall:
    """One call. It is retried, unseen by the agent, until a part of a reply has been sent.

    A reply is read to its end even when the agent hangs up, because its usage comes last.
    """

    def __init__(
        self,
        incoming: web.BaseRequest,
        forwarding: Forwarding,
        upstream: Upstream,
        meter: Meter,
        log: CallLog,
        health: EndpointHealth,
        on_exchange: Callable[[Exchange], None],
    ) -> None:
        self._incoming = incoming
        self._forwarding = forwarding
        self._on_exchange = on_exchange
        self._sent: list[str] = []
        self._held = ""
        self._upstream = upstream
        self._model = upstream.model
        self._meter = meter
        self._log = log
        self._health = health
        self._stream: web.StreamResponse | None = None
        self._delivered = self._is_accepted = False
        self._retries = Retries(upstream.patience, upstream.state)
        self._uncharged: ReplyProgress | None = None
        self.watchdog = AttemptWatchdog(upstream)

    @property
    def _abandoned(self) -> bool:
        transport = self._incoming.transport
        return transport is None or transport.is_closing()

    @property
    def uncharged_tokens(self) -> Tokens | None:
        """An estimate, if the agent has hung up on a reply that is still to be charged."""
        return (
            self._forwarding.usage(self._uncharged).tokens
            if self._uncharged and self._abandoned
            else None
        )

    async def run(self) -> web.StreamResponse:
        """Raises CallFailed when the endpoint fails in a way that cannot be hidden."""
        failure = None
        while True:
            await self._wait_for_turn(failure)
            self.watchdog = AttemptWatchdog(self._upstream)
            started = self.watchdog.started
            try:
                response = await self._try()
            except _RetryAdjusted:
                self._log.wait(started, time.monotonic())
                failure = None
            except CallFailed as error:
                failure = error
                if self._abandoned and self._health.answered_after(started):
                    return await self.report(str(failure))  # The agent has moved on.
                self._health.attempt_failed(str(failure))
                self._log.wait(started, time.monotonic())
                if self._stream is not None:
                    raise
                self._retries.failed(failure, started)
            else:
                if self._delivered or not self._abandoned:
                    self._health.reply_ended(started)
                return response

    async def _wait_for_turn(self, failure: CallFailed | None) -> None:
        for pause in self._retries.pauses():
            if failure is None:
                failure = CallFailed("passing", "it is limiting the rate of this run's requests")
                failure.status = 429
                self._health.attempt_failed(str(failure))
            if self._abandoned:
                break
            self._log.wait(time.monotonic(), time.monotonic() + pause)
            await asyncio.sleep(pause)
        if failure is None:
            return
        if self._abandoned:
            raise failure
        if failure.status == 429:
            self._log.remark("had to wait for the endpoint's rate limit")
        else:
            self._log.remark("failed at the endpoint and had to be repeated")

    async def report(self, reason: str) -> web.StreamResponse:
        """Tell the agent of a failure, in whatever way is still open."""
        agent, message = self._forwarding.agent, f"The model endpoint failed: {reason}"
        if self._stream is None:
            return error_response(agent, 502, message)
        await self._send(agent.error_event(502, message, None))
        # Without a proper end, no client can take the part for the whole.
        if transport := self._incoming.transport:
            transport.close()
        return self._stream

    async def _try(self) -> web.StreamResponse:
        self._forwarding.start_attempt()
        self._held = ""
        reply = self._uncharged = self._upstream.protocol.reply(self._model)
        try:
            return await self._ask(reply)
        except (CallFailed, _RetryAdjusted):
            if not reply.begun:  # Endpoints do not bill a request that they have not begun on.
                self._uncharged = None
            raise
        finally:
            self._charge()

    async def _ask(self, reply: ReplyProgress) -> web.StreamResponse:
        forwarding = self._forwarding
        posted = self._upstream.post(forwarding.outgoing.body, forwarding.headers, forwarding.query)
        answer = await self.watchdog.wait_for(posted)
        async with answer:
            streamed = answer.content_type == _EVENT_STREAM or (
                forwarding.streamed and answer.content_type != "application/json"
            )
            if answer.status == 200 and streamed:
                return await self._relay_stream(answer, reply)
            text = (await self.watchdog.wait_for(answer.read())).decode("utf-8-sig", "replace")
        try:
            if answer.status != 200:
                raise status_failure(self._model, answer.status, text, answer.headers)
            reply.read_whole(text)
        except CallFailed as failure:
            self._refused(failure, reply)
            text = redact_error(text, self._model.api_key)
            return self._answer(*forwarding.rejection(failure, answer.status, text))
        self._mark_accepted()
        text, streamed = forwarding.whole(text, reply)
        return self._answer(200, redact_reply(text, self._model.api_key), streamed)

    def _refused(self, failure: CallFailed, reply: ReplyProgress) -> None:
        """Handle a failed reply. This returns only if the agent is to be told of it."""
        forwarding = self._forwarding
        if self._stream is None and not self._abandoned and forwarding.adjust(failure):
            raise _RetryAdjusted
        if failure.kind != "request":
            raise failure
        if not reply.begun:
            self._uncharged = None
        self._log.remark("had a request that the endpoint rejected", example=str(failure))
        self._health.call_refused(forwarding.refused(failure))

    def _mark_accepted(self) -> None:
        if self._is_accepted:
            return
        self._is_accepted = True
        outgoing = self._forwarding.outgoing
        outgoing.mark_accepted()
        self._retries.answered()
        self._health.call_accepted(self.watchdog.started, has_tools=self._forwarding.has_tools)
        for note in outgoing.notes:
            self._log.remark(note)

    def _charge(self) -> Usage | None:
        reply, self._uncharged = self._uncharged, None
        if reply is None:
            return None
        usage = self._forwarding.usage(reply)
        if usage.estimated:
            cause = "reported no usage" if reply.finished else "did not run to the end"
            self._log.remark(f"{cause}, so the tokens and the cost hold an estimate")
        self._meter.charge(usage)
        return usage

    def _answer(self, status: int, text: str, streamed: bool) -> web.Response:
        self._charge_and_record(status, text, streamed)
        return text_response(status, text, streamed)

    def _charge_and_record(self, status: int, text: str, streamed: bool) -> None:
        reaches_agent = self._delivered or not self._abandoned
        usage = self._charge()
        if reaches_agent:
            forwarding = self._forwarding
            asked, times = (
                (forwarding.agent.name, forwarding.body),
                (forwarding.arrived, time.monotonic()),
            )
            tokens, estimated = (usage.tokens, usage.estimated) if usage else (None, False)
            self._on_exchange(Exchange(*asked, status, streamed, text, tokens, *times, estimated))

    async def _relay_stream(
        self, answer: aiohttp.ClientResponse, reply: ReplyProgress
    ) -> web.StreamResponse:
        rejection = None
        try:
            rejection = await self._relay_events(answer, reply)
        except CallFailed:
            # A connection lost after the finish reason costs only the usage.
            if not reply.finished:
                raise
        if not rejection:
            self._mark_accepted()
        last = self._held + (rejection or self._forwarding.closing(reply))
        last = redact_reply(last, self._model.api_key)
        self._charge_and_record(200, "".join(self._sent) + last, True)
        await self._send(last)
        assert self._stream is not None
        return self._stream

    async def _relay_events(
        self, answer: aiohttp.ClientResponse, reply: ReplyProgress
    ) -> str | None:
        """Relay all but the last event. Returns the refusal, if the stream ends in one."""
        splitter = EventSplitter()
        while True:
            data = await self.watchdog.wait_for(answer.content.readany())
            for event in splitter.feed(data):
                try:
                    reply.read_event(event)
                except CallFailed as failure:
                    self._refused(failure, reply)
                    text = self._forwarding.rejection_event(event, failure)
                    return redact_error(text, self._model.api_key)
                if reply.ended:
                    break
                await self._relay_event(event, reply)
            if reply.ended or not data:
                break
        if not reply.finished:
            raise CallFailed("passing", "the stream ended before the reply was complete")
        return None

    async def _relay_event(self, event: ServerEvent, reply: ReplyProgress) -> None:
        # Neither a keep-alive nor a preamble is a reason to give up the chance to retry.
        if event.is_keep_alive and self._stream is None:
            return
        self._held += self._forwarding.event(event, reply)
        if reply.begun and self._held:
            self._mark_accepted()
            text, self._held = self._held, ""
            await self._send(redact_reply(text, self._model.api_key))
        if not event.is_keep_alive:
            self.watchdog.data_arrived()

    async def _send(self, text: str) -> None:
        self._sent.append(text)
        with contextlib.suppress(ConnectionError):
            if self._stream is None:
                headers = {"Content-Type": _EVENT_STREAM, "Cache-Control": "no-cache"}
                self._stream = web.StreamResponse(headers=headers)
                await self._stream.prepare(self._incoming)
                self._delivered = True
                self._health.reply_began(self.watchdog.started)
            await self._stream.write(text.encode())
