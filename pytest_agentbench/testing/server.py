"""The scripted model's loopback server."""

from __future__ import annotations

import contextlib
import json
import secrets
import socketserver
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from pytest_agentbench.models.spec import ANTHROPIC, EMBEDDINGS, OPENAI_CHAT, OPENAI_RESPONSES
from pytest_agentbench.testing import chat, embeddings, messages, responses, wire
from pytest_agentbench.testing.objections import objection
from pytest_agentbench.testing.profiles import find_profile
from pytest_agentbench.testing.profiles.call_ids import renew_call_ids
from pytest_agentbench.testing.rate_limit import RateLimit
from pytest_agentbench.testing.script import (
    PROTOCOLS,
    Answer,
    Failure,
    Refusal,
    Reply,
    Request,
    Script,
    route,
)

_SPELLINGS = {OPENAI_CHAT: chat, OPENAI_RESPONSES: responses, ANTHROPIC: messages}


class ScriptedModel:
    """A model endpoint on a free loopback port that answers from a script.

    A list is indexed by the conversation's turn, so that any number of trials can share it. A
    function gets each request, possibly in several threads at once. If it raises, the call gets
    a 400 and the exception is raised again on leaving the context. Embeddings need no script.

    With a ``profile`` it refuses and replies as that provider does. ``account`` and
    ``context_window`` need one. ``minute`` is the seconds that ``requests_per_minute`` spans.
    """

    def __init__(
        self,
        script: Script,
        *,
        profile: str | None = None,
        account: str | None = None,
        context_window: int | None = None,
        requests_per_minute: int | None = None,
        minute: float = 60,
    ) -> None:
        if profile is None and context_window is not None:
            raise ValueError('context_window needs a profile, such as profile="openai"')
        self._profile = None if profile is None else find_profile(profile)
        self._context_window = context_window
        self._rate_limit = (
            None if requests_per_minute is None else RateLimit(requests_per_minute, minute)
        )
        self.account = account
        self._script = [script] if isinstance(script, Answer) else script
        self._errors: list[BaseException] = []
        self._server: _Server | None = None
        self._origin: str | None = None
        self.api_key = f"sk-scripted-{secrets.token_hex(16)}"
        self.requests: list[Request] = []
        self.refused: list[Refusal] = []

    @property
    def account(self) -> str | None:
        """What is wrong with the account, if anything. It can be set while the model runs."""
        return self._account

    @account.setter
    def account(self, state: str | None) -> None:
        if state is not None:
            if self._profile is None:
                raise ValueError('account needs a profile, such as profile="openai"')
            if state not in self._profile.accounts:
                known = ", ".join(self._profile.accounts)
                raise ValueError(f"this profile has no account {state!r}. It has {known}.")
        self._account = state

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

    def _refusals(self, request: Request) -> Iterator[Failure]:
        """Why a request does not reach the script. The first is the answer."""
        profile = self._profile
        served = [path for path in PROTOCOLS if not profile or PROTOCOLS[path] in profile.protocols]
        if route(request.path) not in served:
            paths = [f"/v1{path}" for path in served if not path.endswith("count_tokens")]
            yield Failure(404, message=f"Use {' or '.join(paths)}.")
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        key = request.headers.get("X-Api-Key") or bearer
        if key != self.api_key:
            # As real providers do, so that tests notice a key that is passed on.
            yield Failure(401, message=f"Incorrect API key provided: {key}")
        if profile and (state := self.account):
            yield profile.accounts[state]
        if self._rate_limit and (wait := self._rate_limit.count()):
            yield Failure(
                429, wait, profile.rate_limit_message if profile else "Too many requests."
            )
        if request.protocol == EMBEDDINGS:
            if message := embeddings.objection(request):
                yield Failure(400, message=message)
            return
        if profile:
            yield from profile.refusals(request)
        if message := objection(request, profile.extra_roles if profile else ()):
            yield Failure(400, message=message)
        if profile and not _is_count(request):
            tokens, limit = _estimate(request), self._context_window or profile.context_window
            if tokens > limit:
                yield profile.overflow(tokens, limit)

    def _reply_body(self, request: Request, reply: Reply) -> wire.Json:
        body: wire.Json = _SPELLINGS[request.protocol].whole(request, reply)
        if self._profile:
            self._profile.adapt_reply(request, body)
            renew_call_ids(request, body)
        if not reply.usage:
            del body["usage"]
        return body

    def _error_text(self, failure: Failure) -> str:
        if failure.body is not None:
            return failure.body if isinstance(failure.body, str) else json.dumps(failure.body)
        error = self._profile.error if self._profile else wire.error
        return json.dumps(error(failure.status, failure.message))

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


def _is_count(request: Request) -> bool:
    return route(request.path) == "/messages/count_tokens"


def _estimate(request: Request) -> int:
    return len(request.text) // 4 + 1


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
        model = self.server.model
        if failure := next(model._refusals(request), None):
            model.refused.append(Refusal(request, failure.status, failure.message))
            self._fail(failure)
        elif _is_count(request):
            self._send(200, json.dumps({"input_tokens": _estimate(request)}))
        elif request.protocol == EMBEDDINGS:
            model.requests.append(request)
            self._send(200, json.dumps(embeddings.whole(request)))
        elif isinstance(reply := model._answer(request), Failure):
            self._fail(reply)
        elif request.body.get("stream"):
            events = _SPELLINGS[request.protocol].events(request, model._reply_body(request, reply))
            self._send(200, "".join(events), {"Content-Type": "text/event-stream"})
        else:
            self._send(200, json.dumps(model._reply_body(request, reply)))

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

    def _fail(self, failure: Failure) -> None:
        headers = {} if failure.retry_after is None else {"Retry-After": f"{failure.retry_after:g}"}
        self._send(failure.status, self.server.model._error_text(failure), headers)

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
