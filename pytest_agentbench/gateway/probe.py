"""Requests of our own, which find out whether an endpoint takes any at all."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from pytest_agentbench.core import loop
from pytest_agentbench.core.protocols import ModelTraits
from pytest_agentbench.gateway.adjusting.adjuster import AdjustedRequest, RequestAdjuster
from pytest_agentbench.gateway.upstream import Upstream
from pytest_agentbench.models.endpoint_state import SharedState
from pytest_agentbench.models.estimates import estimate_usage
from pytest_agentbench.models.failures import CallFailed, explain, resolve_patience, status_failure
from pytest_agentbench.models.meter import Meter, Usage
from pytest_agentbench.models.protocols.json_values import Json, count
from pytest_agentbench.models.protocols.sse import EventSplitter
from pytest_agentbench.models.retries import Retries
from pytest_agentbench.models.spec import ANTHROPIC, EMBEDDINGS, OPENAI_RESPONSES, Model
from pytest_agentbench.models.watchdog import AttemptWatchdog

_FEW_TOKENS = 16


def probe(model: Model) -> str | None:
    """Send the smallest valid request, and say why the model cannot be used, if it cannot."""
    connect = Upstream.prepared(model, resolve_patience(), SharedState(model))

    async def ask() -> CallFailed | None:
        upstream = connect()
        try:
            return await try_smallest(upstream, Meter(), streamed=False)
        finally:
            await upstream.close()

    failure = loop.call(ask())
    return explain(model, failure) if failure else None


async def try_smallest(upstream: Upstream, meter: Meter, *, streamed: bool) -> CallFailed | None:
    """Send a request with no setting that could be refused, bar the model's ``extra_body``."""
    model = replace(upstream.model, traits=ModelTraits())
    turns = [{"role": "user", "content": "Say OK."}]
    body: Json = (
        {"input": turns, "store": False}
        if model.protocol == OPENAI_RESPONSES
        else {"messages": turns}
    )
    if model.protocol == EMBEDDINGS:
        body = {"input": "OK"}
    if model.protocol == ANTHROPIC:
        body["max_tokens"] = _FEW_TOKENS + count(model.extra_body.get("thinking"), "budget_tokens")
    sent = AdjustedRequest(
        RequestAdjuster(model), body | ({"stream": True} if streamed else {})
    ).body
    sent.pop("stream_options", None)
    return await try_request(upstream, meter, sent, {})


async def try_request(
    upstream: Upstream, meter: Meter, body: Json, headers: Mapping[str, str]
) -> CallFailed | None:
    """Send a request, and return the failure or None if the model answers it."""
    retries = Retries(upstream.patience, upstream.state)
    while True:
        for pause in retries.pauses():
            await asyncio.sleep(pause)
        attempt = AttemptWatchdog(upstream)
        try:
            meter.charge(await attempt.wait_for(_send(upstream, body, headers)))
        except CallFailed as failure:
            try:
                retries.failed(failure, attempt.started)
            except CallFailed as final:
                return final
        else:
            retries.answered()
            return None


async def _send(upstream: Upstream, body: Json, headers: Mapping[str, str]) -> Usage:
    async with await upstream.post(body, headers) as answer:
        content = await answer.read()
    text = content.decode("utf-8-sig", "replace")
    if answer.status != 200:
        raise status_failure(upstream.model, answer.status, text, answer.headers)
    reply = upstream.protocol.reply(upstream.model)
    if body.get("stream") and answer.content_type != "application/json":
        for event in EventSplitter().feed(content + b"\n\n"):
            reply.read_event(event)
    else:
        reply.read_whole(text)
    return Usage(reply.usage) if reply.usage else estimate_usage(body, "")
