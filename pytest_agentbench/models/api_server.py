"""The HTTP server that an agent takes for its model's API, in a live trial and in a replay."""

from __future__ import annotations

import asyncio
import json
import logging
import socket
from abc import ABC, abstractmethod
from collections.abc import Sequence

from aiohttp import web

from pytest_agentbench.models.estimates import estimate_tokens
from pytest_agentbench.models.protocols import chat, messages, responses
from pytest_agentbench.models.protocols.by_name import PROTOCOLS
from pytest_agentbench.models.protocols.json_values import Json, decode
from pytest_agentbench.models.protocols.protocol import ModelProtocol

MAX_REQUEST_BYTES = 128 * 2**20
COUNT_TOKENS = "/count_tokens"
_SERVED = (
    "Chat Completions (POST /v1/chat/completions), Responses (POST /v1/responses), "
    "Anthropic Messages (POST /v1/messages), Embeddings (POST /v1/embeddings) and GET /v1/models"
)
_ROUTES = {protocol.path: protocol for protocol in PROTOCOLS.values()} | {
    messages.PROTOCOL.path + COUNT_TOKENS: messages.PROTOCOL
}


def text_response(status: int, text: str, streamed: bool = False) -> web.Response:
    kind = "text/event-stream" if streamed else "application/json"
    body = text.encode(errors="replace")
    return web.Response(status=status, body=body, content_type=kind, charset="utf-8")


def error_response(protocol: ModelProtocol, status: int, message: str) -> web.Response:
    return text_response(status, protocol.error_body(status, message, None))


class ApiServer(ABC):
    """Routes requests, checks their token and reads their body. It runs on the background loop."""

    def __init__(self, model_names: Sequence[str], token: str) -> None:
        self._model_names = model_names
        self._token = token
        self._closed = False
        # An agent's malformed HTTP gets a 400, and is not worth a traceback in pytest's output.
        silent = logging.Logger("agentbench.api_server", logging.CRITICAL)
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

    async def disconnect(self) -> None:
        """Drop every connection, and take no more."""
        self._closed = True
        for connection in self._http.connections:
            if connection.transport is not None:
                connection.transport.abort()
        await self._http.shutdown(timeout=1)

    @abstractmethod
    async def answer(
        self, request: web.BaseRequest, protocol: ModelProtocol, body: Json
    ) -> web.StreamResponse:
        """Answer a call to the model."""

    async def count_tokens(self, request: web.BaseRequest, body: Json) -> int:
        return estimate_tokens(body)

    def refuse_token(self, protocol: ModelProtocol) -> web.Response:
        fix = "Send the key in OPENAI_API_KEY as a bearer token or as x-api-key."
        return error_response(protocol, 401, fix)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        path = request.path.removeprefix("/v1").rstrip("/")
        if (request.method, path) == ("HEAD", ""):
            return web.Response()
        if (request.method, path) == ("GET", "/models"):
            common = {"object": "model", "created": 0, "owned_by": "agentbench"}
            entries = [{"id": name, **common} for name in self._model_names]
            return text_response(200, json.dumps({"object": "list", "data": entries}))
        if request.method != "POST" or (protocol := _ROUTES.get(path)) is None:
            protocol = (
                messages.PROTOCOL if "anthropic-version" in request.headers else chat.PROTOCOL
            )
            return error_response(protocol, 404, f"No such path. This gateway serves {_SERVED}.")
        if not _has_token(request, self._token):
            return self.refuse_token(protocol)
        if (content := await _read_body(request)) is None:
            limit = f"A request may hold {MAX_REQUEST_BYTES >> 20} MiB at most."
            return error_response(protocol, 413, limit)
        if not isinstance(body := decode(content), dict):
            return error_response(protocol, 400, "The request's body must be a JSON object.")
        if path.endswith(COUNT_TOKENS):
            size = await self.count_tokens(request, body)
            return text_response(200, json.dumps({"input_tokens": size}))
        if protocol is responses.PROTOCOL and body.get("background"):
            return error_response(
                protocol, 400, "Background responses cannot be metered. Use stream."
            )
        return await self.answer(request, protocol, body)


def _has_token(request: web.BaseRequest, token: str) -> bool:
    bearer = request.headers.get("Authorization", "").split()[-1:]
    return token in (*bearer, request.headers.get("x-api-key"))


async def _read_body(request: web.BaseRequest) -> bytes | None:
    """The body, or None if it is over the limit."""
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
