"""The gateway's HTTP server, which also decides at the end whether the endpoint was at fault."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from aiohttp import web

from pytest_agentbench.core.errors import describe
from pytest_agentbench.core.protocols import ModelTraits
from pytest_agentbench.gateway.adjusting.adjuster import RequestAdjuster
from pytest_agentbench.gateway.adjusting.hosted_tools import is_only_a_search
from pytest_agentbench.gateway.agent_call import AgentCall
from pytest_agentbench.gateway.call_log import CallLog
from pytest_agentbench.gateway.endpoint_health import EndpointHealth
from pytest_agentbench.gateway.forwarding import EmbeddingsForwarding, Forwarding
from pytest_agentbench.gateway.refusals import (
    RefusedCall,
    probe_for_refusal,
    why_not_the_agents_fault,
)
from pytest_agentbench.gateway.reply_memory import ReplyMemory
from pytest_agentbench.gateway.translation import Translator
from pytest_agentbench.gateway.upstream import Upstream
from pytest_agentbench.models.api_server import (
    COUNT_TOKENS,
    ApiServer,
    error_response,
    text_response,
)
from pytest_agentbench.models.estimates import estimate_tokens
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.meter import Meter
from pytest_agentbench.models.protocols import embeddings, messages
from pytest_agentbench.models.protocols.conversation import MalformedRequest, Untranslatable
from pytest_agentbench.models.protocols.json_values import Json, count, parse_object
from pytest_agentbench.models.protocols.protocol import ModelProtocol
from pytest_agentbench.models.protocols.requests import offers_tools
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.spec import MAP_EMBEDDINGS
from pytest_agentbench.models.watchdog import is_alive
from pytest_agentbench.recordings.exchange import Exchange

_LAST_USAGE_SECONDS = 0.5


class GatewayServer(ApiServer):
    def __init__(
        self,
        upstream: Upstream,
        token: str,
        adjuster: RequestAdjuster,
        meter: Meter,
        log: CallLog,
        give_up: Callable[[CallFailed], Awaitable[None]],
        on_exchange: Callable[[Exchange], None],
    ) -> None:
        super().__init__([upstream.model.name], token)
        self._upstream = upstream
        self._adjuster = adjuster
        self._meter = meter
        self._log = log
        self._give_up = give_up
        self._on_exchange = on_exchange
        self._memory = ReplyMemory()
        self._health = EndpointHealth()
        self._calls: dict[AgentCall, asyncio.Task[web.StreamResponse]] = {}
        self._failure: CallFailed | None = None

    @property
    def is_in_trouble(self) -> bool:
        return bool(self._failure or self._health.failure or self._health.refused)

    async def close(self, probes: Meter | None) -> str | None:
        """Stop, and say why the trial must have no score, if it must not.

        Requests of our own are charged to ``probes``. Without it, none is sent.
        """
        self._closed = True
        self._log.stop()
        try:
            try:
                reason = await self._open_failure()
            finally:
                await self._end_calls()
            if (
                probes
                and self._failure
                and self._failure.is_refusal
                and self._failure.kind != "key"
            ):
                await probe_for_refusal(self._upstream, probes, streamed=False)
            if reason:
                return f"{reason}, and the trial ended before it recovered"
            if probes and (refused := self._health.refused) and not self._meter.overdrawn:
                is_opening = not self._health.has_served_tools
                return await why_not_the_agents_fault(
                    refused, self._upstream, probes, is_opening=is_opening
                )
            return None
        finally:
            await self._upstream.close()

    async def _open_failure(self) -> str | None:
        """The failure that the endpoint has not recovered from, if there is one."""
        if self._calls:
            await asyncio.wait(self._calls.values(), timeout=_LAST_USAGE_SECONDS)
        if self._failure is not None:
            return str(self._failure)
        return self._health.failure or await self._unanswered()

    async def _end_calls(self) -> None:
        tasks = list(self._calls.values())
        for task in tasks:
            task.cancel()
        await self.disconnect()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _unanswered(self) -> str | None:
        """Tell a trial that ended in the middle of a call from one that the endpoint stalled."""
        patience = self._upstream.patience
        attempts = [call.watchdog for call in self._calls]
        silence = max(
            (one.silence for one in attempts if not self._health.answered_after(one.started)),
            default=0.0,
        )
        if silence < patience / 8:
            return None
        suspect = silence >= patience or not self._health.answered_after()
        if suspect or not await is_alive(self._upstream, patience / 8):
            return f"no answer for {silence:.0f} s"
        return None

    def refuse_token(self, protocol: ModelProtocol) -> web.Response:
        self._log.remark("lacked the key that the agent was given")
        return super().refuse_token(protocol)

    async def answer(
        self, request: web.BaseRequest, protocol: ModelProtocol, body: Json
    ) -> web.StreamResponse:
        self._meter.check(*filter(None, (call.uncharged_tokens for call in self._calls)))
        if limit := self._meter.overdrawn:
            return error_response(protocol, 400, f"The trial has passed its limit of {limit}.")
        if not self._adjuster.internet and is_only_a_search(body):
            # Without the tool, the model would make its results up.
            self._log.remark("asked only for a provider's search, which was refused")
            return self._refuse(
                protocol, body, "This task has no internet, so there is no web search."
            )
        try:
            forwarding = self._forwarding(protocol, body)
        except Untranslatable as error:
            return self._refuse_to_translate(protocol, body, error)
        forwarding.pass_on(request.headers, request.rel_url.raw_query_string)
        accounts = self._meter, self._log, self._health
        return await self._forward(
            AgentCall(request, forwarding, self._upstream, *accounts, self._on_exchange)
        )

    def _forwarding(self, protocol: ModelProtocol, body: Json) -> Forwarding:
        if protocol is self._upstream.protocol:
            kind = EmbeddingsForwarding if protocol is embeddings.PROTOCOL else Forwarding
            return kind(protocol, body, self._adjuster)
        if protocol is embeddings.PROTOCOL:
            raise Untranslatable(f"a call for embeddings. {MAP_EMBEDDINGS}")
        if is_only_a_search(body):
            raise Untranslatable("a provider's own web search, so there is none")
        return Translator(protocol, body, self._adjuster, self._memory, self._log)

    def _refuse_to_translate(
        self, protocol: ModelProtocol, body: Json, error: Untranslatable
    ) -> web.Response:
        what = one_line(str(error), None)
        self._log.remark("could not be translated", what)
        message = f"speaks {self._upstream.protocol.name}, and the gateway cannot translate {what}"
        if self._adjuster.built_in or not isinstance(error, MalformedRequest):
            failure, has_tools = CallFailed("request", f"it {message}"), offers_tools(body)
            self._health.call_refused(RefusedCall(failure, time.monotonic(), has_tools))
        return self._refuse(protocol, body, f"The model {message}.")

    def _refuse(self, protocol: ModelProtocol, body: Json, message: str) -> web.Response:
        text, now = protocol.error_body(400, message, None), time.monotonic()
        self._on_exchange(Exchange(protocol.name, body, 400, False, text, None, now, now))
        return text_response(400, text)

    async def count_tokens(self, request: web.BaseRequest, body: Json) -> int:
        return await self._endpoints_count(request, body) or estimate_tokens(body)

    async def _endpoints_count(self, request: web.BaseRequest, body: Json) -> int:
        """The endpoint's count, or 0 if it gives none. Many endpoints lack the path."""
        upstream = self._upstream
        is_limited = upstream.state.read().limited_until > time.time()
        if upstream.protocol is messages.PROTOCOL and not (self._closed or is_limited):
            plain = replace(upstream.model, traits=ModelTraits(), extra_body={})
            forwarding = Forwarding(
                messages.PROTOCOL, body, RequestAdjuster(plain, internet=self._adjuster.internet)
            )
            forwarding.pass_on(request.headers, request.rel_url.raw_query_string)
            asked = (forwarding.outgoing.body, forwarding.headers, forwarding.query, COUNT_TOKENS)
            with contextlib.suppress(*upstream.connection_errors):
                async with asyncio.timeout(upstream.patience / 4):
                    async with await upstream.post(*asked) as answer:
                        return count(parse_object(await answer.read()), "input_tokens")
        return 0

    async def _forward(self, call: AgentCall) -> web.StreamResponse:
        if self._failure is not None or self._closed:
            return await call.report(str(self._failure or "the trial is over"))
        task = self._calls[call] = asyncio.create_task(call.run())
        try:
            with self._log.in_flight():
                return await task
        except CallFailed as error:
            failure = error
        except Exception as error:
            cause = one_line(describe(error), self._upstream.model.api_key)
            failure = CallFailed("lasting", f"the gateway could not handle a call: {cause}")
        finally:
            del self._calls[call]
        if failure.kind != "passing" or self._health.call_lost(self._upstream.patience):
            self._failure = self._failure or failure
            await self._give_up(failure)
        else:
            self._log.remark("failed at the endpoint in the agent's sight", str(failure))
        return await call.report(str(failure))
