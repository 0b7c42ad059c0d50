"""The gateway's HTTP side. Everything here runs on the background loop."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import socket
from collections.abc import Awaitable, Callable

from aiohttp import web

from pytest_agentbench.core.errors import describe
from pytest_agentbench.models import bodies, chat, messages, responses
from pytest_agentbench.models.attempt import is_alive
from pytest_agentbench.models.call import Call, json_response
from pytest_agentbench.models.exchange import Exchange
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.incoming import TOO_LARGE, has_token, read_body
from pytest_agentbench.models.ledger import Health, Meter
from pytest_agentbench.models.passage import WIRES, Passage, estimate_tokens
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.translation.conversation import Untranslatable
from pytest_agentbench.models.translation.memory import Memory
from pytest_agentbench.models.translation.translator import Translator
from pytest_agentbench.models.upstream import Upstream
from pytest_agentbench.models.wire import Json, Wire, count, parse_object

_SERVED = (
    "Chat Completions (POST /v1/chat/completions), Responses (POST /v1/responses), "
    "Anthropic Messages (POST /v1/messages) and GET /v1/models"
)
_COUNT_TOKENS = "/count_tokens"
_ROUTES = {wire.path: wire for wire in WIRES.values()} | {
    messages.WIRE.path + _COUNT_TOKENS: messages.WIRE
}
_LAST_USAGE_SECONDS = 0.5


def _rejection(wire: Wire, status: int, message: str) -> web.Response:
    return json_response(status, wire.error_body(status, message, None))


class Server:
    def __init__(
        self,
        upstream: Upstream,
        token: str,
        meter: Meter,
        give_up: Callable[[CallFailed], Awaitable[None]],
        on_exchange: Callable[[Exchange], None],
    ) -> None:
        self._upstream = upstream
        self._token = token
        self._meter = meter
        self._give_up = give_up
        self._on_exchange = on_exchange
        self._memory = Memory()
        self._health = Health()
        self._calls: dict[Call, asyncio.Task[web.StreamResponse]] = {}
        self._failure: CallFailed | None = None
        self._closed = False
        # An agent's malformed HTTP gets a 400, and is not worth a traceback in pytest's output.
        silent = logging.Logger("agentbench.gateway", logging.CRITICAL)
        self._http = web.Server(self._handle, access_log=None, logger=silent)

    async def serve(self, sock: socket.socket) -> None:
        try:
            loop = asyncio.get_running_loop()
            transport, _ = await loop.connect_accepted_socket(self._http, sock)
        except OSError:
            sock.close()
        else:
            if self._closed:
                transport.abort()

    async def close(self) -> str | None:
        """Stop, and return the failure that the endpoint had not yet made good, if any."""
        self._closed = True
        self._meter.stop()
        try:
            if self._calls:
                await asyncio.wait(self._calls.values(), timeout=_LAST_USAGE_SECONDS)
            if self._failure is not None:
                return str(self._failure)
            return self._health.trouble or await self._unanswered()
        finally:
            tasks = list(self._calls.values())
            for task in tasks:
                task.cancel()
            for connection in self._http.connections:
                if connection.transport is not None:
                    connection.transport.abort()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self._http.shutdown(timeout=1)
            await self._upstream.close()

    async def _unanswered(self) -> str | None:
        """Tell a trial that ended in the middle of a call from one that the endpoint stalled."""
        patience = self._upstream.patience
        attempts = [call.attempt for call in self._calls]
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

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path.removeprefix("/v1").rstrip("/")
        if (request.method, path) == ("HEAD", ""):
            return web.Response()
        if (request.method, path) == ("GET", "/models"):
            name = self._upstream.model.name
            entry = {"id": name, "object": "model", "created": 0, "owned_by": "agentbench"}
            return json_response(200, json.dumps({"object": "list", "data": [entry]}))
        if request.method != "POST" or (wire := _ROUTES.get(path)) is None:
            wire = messages.WIRE if "anthropic-version" in request.headers else chat.WIRE
            return _rejection(wire, 404, f"No such path. This gateway serves {_SERVED}.")
        if not has_token(request, self._token):
            self._meter.remark("lacked the key that the agent was given")
            fix = "Send the key in OPENAI_API_KEY as a bearer token or as x-api-key."
            return _rejection(wire, 401, fix)
        content = await read_body(request)
        if content is None:
            return _rejection(wire, 413, TOO_LARGE)
        if not isinstance(body := bodies.decode(content), dict):
            return _rejection(wire, 400, "The request's body must be a JSON object.")
        if path.endswith(_COUNT_TOKENS):
            size = await self._counted_tokens(request, body) or estimate_tokens(body)
            return json_response(200, json.dumps({"input_tokens": size}))
        if wire is responses.WIRE and body.get("background"):
            return _rejection(wire, 400, "Background responses cannot be metered. Use stream.")
        model = self._upstream.model
        if wire is self._upstream.wire:
            passage = Passage(wire, body, model)
        else:
            try:
                passage = Translator(wire, body, model, self._memory, self._meter)
            except Untranslatable as error:
                return self._refuse(Passage(wire, body, model), one_line(str(error), None))
        passage.carry(request.headers, request.rel_url.raw_query_string)
        return await self._forward(
            Call(request, passage, self._upstream, self._meter, self._health, self._on_exchange)
        )

    def _refuse(self, passage: Passage, what: str) -> web.Response:
        self._meter.remark("could not be translated", what)
        message = f"The model speaks {self._upstream.wire.name}, and the gateway cannot translate"
        text = passage.agent.error_body(400, f"{message} {what}.", None)
        asked, now = (passage.agent.name, passage.body), passage.arrived
        self._on_exchange(Exchange(*asked, 400, False, text, None, now, now))
        return json_response(400, text)

    async def _counted_tokens(self, request: web.BaseRequest, body: Json) -> int:
        """0 when the endpoint cannot count: many that speak this protocol lack the path."""
        upstream = self._upstream
        if upstream.wire is messages.WIRE and not self._closed:
            passage = Passage(messages.WIRE, body, upstream.model)
            passage.carry(request.headers, request.rel_url.raw_query_string)
            asked = (passage.request.payload(), passage.headers, passage.query, _COUNT_TOKENS)
            with contextlib.suppress(*upstream.connection_errors):
                async with asyncio.timeout(upstream.patience / 4):
                    async with await upstream.post(*asked) as answer:
                        return count(parse_object(await answer.read()), "input_tokens")
        return 0

    async def _forward(self, call: Call) -> web.StreamResponse:
        if self._failure is not None or self._closed:
            return await call.report(str(self._failure or "the trial is over"))
        task = self._calls[call] = asyncio.create_task(call.run())
        try:
            with self._meter.in_flight():
                return await task
        except CallFailed as error:
            failure = error
        except Exception as error:
            cause = one_line(describe(error), self._upstream.model.api_key)
            failure = CallFailed("lasting", f"the gateway could not handle a call: {cause}")
        finally:
            del self._calls[call]
        if failure.kind != "passing" or self._health.lost_call(self._upstream.patience):
            self._failure = self._failure or failure
            await self._give_up(failure)
        else:
            self._meter.remark("failed at the endpoint in the agent's sight", str(failure))
        return await call.report(str(failure))
