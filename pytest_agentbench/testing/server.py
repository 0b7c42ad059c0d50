"""The scripted model's loopback server."""

from __future__ import annotations

import contextlib
import json
import secrets
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from pytest_agentbench.models.spec import ANTHROPIC, OPENAI_CHAT, OPENAI_RESPONSES
from pytest_agentbench.testing import chat, messages, responses, wire
from pytest_agentbench.testing.objections import objection
from pytest_agentbench.testing.script import (
    PROTOCOLS,
    Answer,
    Failure,
    Reply,
    Request,
    Script,
    route,
)

_SPELLINGS = {
    OPENAI_CHAT: (chat.whole, chat.events),
    OPENAI_RESPONSES: (responses.whole, responses.events),
    ANTHROPIC: (messages.whole, messages.events),
}


class ScriptedModel:
    """A model endpoint on a free loopback port that answers from a script.

    A list is indexed by the conversation's turn, so that any number of trials can share it. A
    function gets each request, possibly in several threads at once. If it raises, the call gets
    a 400 and the exception is raised again on leaving the context.
    """

    def __init__(self, script: Script) -> None:
        self._script = [script] if isinstance(script, Answer) else script
        self._errors: list[BaseException] = []
        self._server: _Server | None = None
        self._origin: str | None = None
        self.api_key = f"sk-scripted-{secrets.token_hex(16)}"
        self.requests: list[Request] = []

    @property
    def url(self) -> str:
        """The base URL for Chat Completions and Responses, which ends in /v1."""
        if self._origin is None:
            raise RuntimeError("a ScriptedModel has no address until its with block is entered")
        return f"{self._origin}/v1"

    @property
    def env(self) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": self.api_key,
            "ANTHROPIC_BASE_URL": self.url.removesuffix("/v1"),
            "ANTHROPIC_API_KEY": self.api_key,
        }

    def __enter__(self) -> Self:
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self._origin = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._server is not None:
            self._server.shutdown()
            self._server.server_close()
        if self._errors:
            raise self._errors[0]

    def _answer(self, request: Request) -> Reply | Failure:
        self.requests.append(request)
        try:
            if callable(self._script):
                answer = self._script(request)
            elif request.turn < len(self._script):
                answer = self._script[request.turn]
            else:
                return Failure(400, message=f"The script has no reply for turn {request.turn}.")
            if not isinstance(answer, Answer):
                raise TypeError(f"a script must give a str, a Reply or a Failure, not {answer!r}")
        except BaseException as error:  # pytest.fail() raises no Exception.
            self._errors.append(error)
            return Failure(400, message=f"The script raised {error!r}")
        return Reply(answer) if isinstance(answer, str) else answer


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024
    model: ScriptedModel


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are in ScriptedModel.requests, not on stderr."""

    def do_GET(self) -> None:
        if route(self.path) == "/models":
            entry = {"id": "scripted", "object": "model", "created": 0, "owned_by": "agentbench"}
            self._send(200, json.dumps({"object": "list", "data": [entry]}))
        else:
            self._fail(Failure(404, message="No such path."))

    def do_POST(self) -> None:
        request = Request(self.path, dict(self.headers), self._read_object())
        if failure := self._objection(request):
            self._fail(failure)
            return
        if route(self.path) == "/messages/count_tokens":
            self._send(200, json.dumps({"input_tokens": len(request.text) // 4 + 1}))
            return
        reply = self.server.model._answer(request)
        whole, events = _SPELLINGS[request.protocol]
        if isinstance(reply, Failure):
            self._fail(reply)
        elif request.body.get("stream"):
            self._send(200, "".join(events(request, reply)), {"Content-Type": "text/event-stream"})
        else:
            self._send(200, json.dumps(whole(request, reply)))

    def _read_object(self) -> dict[str, Any]:
        try:
            body = json.loads(self._read_body())
        except ValueError:
            return {}
        return body if isinstance(body, dict) else {}

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.rfile.readline().partition(b";")[0].strip() or b"0", 16):
            pieces.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(pieces)

    def _objection(self, request: Request) -> Failure | None:
        if route(self.path) not in PROTOCOLS:
            return Failure(404, message="Use /v1/chat/completions, /v1/responses or /v1/messages.")
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        key = self.headers.get("X-Api-Key") or bearer
        if key != self.server.model.api_key:
            # As real providers do, so that tests notice a key that is passed on.
            return Failure(401, message=f"Incorrect API key provided: {key}")
        message = objection(request)
        return Failure(400, message=message) if message else None

    def _fail(self, failure: Failure) -> None:
        headers = {} if failure.retry_after is None else {"Retry-After": f"{failure.retry_after:g}"}
        self._send(failure.status, json.dumps(wire.error(failure.status, failure.message)), headers)

    def _send(self, status: int, text: str, headers: dict[str, str] | None = None) -> None:
        content = text.encode()
        usual = {"Content-Type": "application/json", "Connection": "close"}
        self.send_response(status)
        for name, value in (
            usual | {"Content-Length": str(len(content))} | (headers or {})
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
