"""The scripted model's loopback server."""

from __future__ import annotations

import contextlib
import json
import secrets
import socketserver
import threading
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from pytest_agentbench.models.chat import parse_object
from pytest_agentbench.testing import wire
from pytest_agentbench.testing.script import Answer, Failure, Reply, Request, Script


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
        """The base URL for Chat Completions, which ends in /v1."""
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
        if self._route() == "/models":
            entry = {"id": "scripted", "object": "model", "created": 0, "owned_by": "agentbench"}
            self._send(200, json.dumps({"object": "list", "data": [entry]}))
        else:
            self._fail(Failure(404, message="No such path."))

    def do_POST(self) -> None:
        body = parse_object(self._read_body()) or {}
        if failure := self._objection(body):
            self._fail(failure)
            return
        request = Request(self.path, dict(self.headers), body)
        reply = self.server.model._answer(request)
        if isinstance(reply, Failure):
            self._fail(reply)
        elif self._route() == "/messages":
            self._send(200, json.dumps(wire.anthropic_message(request, reply)))
        elif body.get("stream"):
            events = "".join(f"data: {data}\n\n" for data in wire.chat_events(request, reply))
            self._send(200, events, {"Content-Type": "text/event-stream"})
        else:
            self._send(200, json.dumps(wire.chat_completion(request, reply)))

    def _route(self) -> str:
        return self.path.partition("?")[0].removeprefix("/v1")

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.rfile.readline().partition(b";")[0].strip() or b"0", 16):
            pieces.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(pieces)

    def _objection(self, body: dict[str, Any]) -> Failure | None:
        if self._route() not in ("/chat/completions", "/messages"):
            return Failure(404, message="Use /v1/chat/completions or /v1/messages.")
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        key = self.headers.get("X-Api-Key") or bearer
        if key != self.server.model.api_key:
            # As real providers do, so that tests notice a key that is passed on.
            return Failure(401, message=f"Incorrect API key provided: {key}")
        messages = body.get("messages")
        if not (messages and isinstance(messages, list)) or not all(
            isinstance(message, dict) for message in messages
        ):
            return Failure(400, message="The body must be JSON with a list of messages.")
        if self._route() == "/messages" and body.get("stream"):
            return Failure(400, message="ScriptedModel does not stream Anthropic Messages.")
        return None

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
