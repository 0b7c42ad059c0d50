"""The gateway's HTTP side. Everything here runs on the background loop."""

from __future__ import annotations

import asyncio
import json
import logging
import socket
from collections.abc import Awaitable, Callable

from aiohttp import web

from pytest_agentbench.core.errors import describe
from pytest_agentbench.models import chat
from pytest_agentbench.models.attempt import is_alive
from pytest_agentbench.models.call import Call, json_response
from pytest_agentbench.models.failures import CallFailed
from pytest_agentbench.models.ledger import Health, Meter
from pytest_agentbench.models.redaction import one_line
from pytest_agentbench.models.upstream import Upstream

MAX_REQUEST_BYTES = 128 * 2**20
_SERVED = "OpenAI Chat Completions: POST /v1/chat/completions and GET /v1/models"
_LAST_USAGE_SECONDS = 0.5


def _rejection(status: int, message: str) -> web.Response:
    return json_response(status, chat.error_body(message, "invalid_request_error"))


class Server:
    def __init__(
        self,
        upstream: Upstream,
        token: str,
        meter: Meter,
        give_up: Callable[[CallFailed], Awaitable[None]],
    ) -> None:
        self._upstream = upstream
        self._token = token
        self._meter = meter
        self._give_up = give_up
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
        route = (request.method, request.path.removeprefix("/v1").rstrip("/"))
        if route == ("GET", "/models"):
            name = self._upstream.model.name
            entry = {"id": name, "object": "model", "created": 0, "owned_by": "agentbench"}
            return json_response(200, json.dumps({"object": "list", "data": [entry]}))
        if route != ("POST", chat.PATH):
            if route in (("POST", "/messages"), ("POST", "/responses")):
                self._meter.remark(f"went to /v1{route[1]}, but the gateway serves {_SERVED}")
            return _rejection(404, f"No such path. This gateway serves {_SERVED}.")
        if request.headers.get("Authorization", "").split()[-1:] != [self._token]:
            self._meter.remark("lacked the key that the agent was given")
            return _rejection(401, "Send the key in OPENAI_API_KEY as a bearer token.")
        content = await _read_body(request)
        if content is None:
            return _rejection(413, f"A request may hold {MAX_REQUEST_BYTES >> 20} MiB at most.")
        body = chat.parse_object(content)
        if body is None:
            return _rejection(400, "The request's body must be a JSON object.")
        outgoing = chat.ChatRequest(body, self._upstream.model)
        return await self._forward(
            Call(request, outgoing, self._upstream, self._meter, self._health)
        )

    async def _forward(self, call: Call) -> web.StreamResponse:
        if self._failure is not None or self._closed:
            return await call.report(str(self._failure or "the trial is over"))
        task = self._calls[call] = asyncio.create_task(call.run())
        try:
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


async def _read_body(request: web.BaseRequest) -> bytes | None:
    """None when it is over the limit."""
    if (request.content_length or 0) > MAX_REQUEST_BYTES:
        return None
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    content = bytearray()
    async for piece in request.content.iter_any():
        content += piece
        if len(content) > MAX_REQUEST_BYTES:
            return None
    return bytes(content)
