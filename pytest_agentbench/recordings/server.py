"""A replay's HTTP side. Everything here runs on the background loop."""

from __future__ import annotations

import asyncio
import logging
import socket
from collections.abc import Callable
from typing import Any

from aiohttp import web

from pytest_agentbench.models.estimates import estimate_tokens
from pytest_agentbench.models.protocols.by_name import PROTOCOLS
from pytest_agentbench.models.protocols.incoming import TOO_LARGE, has_token, read_body
from pytest_agentbench.recordings.matching import Diverged
from pytest_agentbench.recordings.messages import parse
from pytest_agentbench.recordings.recording import RecordedCall

_PROTOCOLS = {protocol.path: name for name, protocol in PROTOCOLS.items()}
_COUNTING = ("/messages/count_tokens", "/responses/input_tokens")


def _refuse(status: int, message: str) -> web.Response:
    """One body that the clients of all three protocols can read."""
    error = {"type": "invalid_request_error", "message": message, "param": None, "code": None}
    return web.json_response(
        {"type": "error", "error": error}, status=status, headers={"x-should-retry": "false"}
    )


class ReplayServer:
    def __init__(
        self, model: str, token: str, answer: Callable[[str, dict[str, Any]], RecordedCall]
    ) -> None:
        self._model = model
        self._token = token
        self._answer = answer
        self._open = True
        self._http = web.Server(
            self._handle, access_log=None, logger=logging.Logger("replay", logging.CRITICAL)
        )

    async def serve(self, sock: socket.socket) -> None:
        try:
            link, _ = await asyncio.get_running_loop().connect_accepted_socket(self._http, sock)
        except OSError:
            sock.close()
            return
        if not self._open:
            link.abort()

    async def close(self) -> None:
        self._open = False
        for link in filter(None, [one.transport for one in self._http.connections]):
            link.abort()
        await self._http.shutdown(timeout=1)

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        path = request.path.removeprefix("/v1").rstrip("/")
        if request.method in ("GET", "HEAD") and not path:
            return web.Response()
        if (request.method, path) == ("GET", "/models"):
            model = {"id": self._model, "object": "model", "created": 0, "owned_by": "agentbench"}
            return web.json_response({"object": "list", "data": [model], "has_more": False})
        if request.method != "POST" or path not in (*_PROTOCOLS, *_COUNTING):
            return _refuse(404, f"No such path. A replay serves /v1{', /v1'.join(_PROTOCOLS)}.")
        if not has_token(request, self._token):
            return _refuse(401, "Send the agent's key as a bearer token or in x-api-key.")
        if (content := await read_body(request)) is None:
            return _refuse(413, TOO_LARGE)
        if not isinstance(body := parse(content), dict):
            return _refuse(400, "The request's body must be a JSON object.")
        if path in _COUNTING:
            size = estimate_tokens(body) if "messages" in body else len(content) // 4
            return web.json_response({"input_tokens": size})
        return self._reply(_PROTOCOLS[path], body)

    def _reply(self, protocol: str, body: dict[str, Any]) -> web.Response:
        try:
            call = self._answer(protocol, body)
        except Diverged:
            # Agents search error text for words like "timeout" and "429", so it quotes nothing.
            return _refuse(400, "The replay diverged: the recording has no reply for this request.")
        return web.Response(
            status=call.status,
            body=call.reply.encode(errors="replace"),
            content_type="text/event-stream" if call.streamed else "application/json",
        )
