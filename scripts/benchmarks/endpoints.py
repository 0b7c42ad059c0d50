"""The models of a measured run: one that streams at a set pace, and a judge."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_agentbench.testing import Reply, Request, ScriptedModel, verdict

from .processes import require
from .programs.client import FIRST, LAST
from .project import Project, Run


def event(delta: dict[str, str], finish: str | None = None, **more: object) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    chunk = {"id": "c", "object": "chat.completion.chunk", "model": "paced", "choices": [choice]}
    return f"data: {json.dumps(chunk | more)}\n\n".encode()


class PacedServer(ThreadingHTTPServer):
    request_queue_size = 128
    seconds: float
    pieces: int


class PacedHandler(BaseHTTPRequestHandler):
    server: PacedServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.send(event({"role": "assistant", "content": FIRST.decode()}))
        started, pieces = time.monotonic(), self.server.pieces
        for n in range(1, pieces + 1):
            time.sleep(max(0, started + self.server.seconds * n / pieces - time.monotonic()))
            self.send(event({"content": f" {LAST.decode()}" if n == pieces else " and so on"}))
        usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
        self.send(event({}, "stop") + event({}, choices=[], usage=usage) + b"data: [DONE]\n\n")
        self.send(b"")

    def send(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def paced_model(project: Project, *, seconds: float, pieces: int) -> Iterator[str]:
    """`--model=paced`: Chat Completions, the first text at once and the rest over `seconds`."""
    with PacedServer(("127.0.0.1", 0), PacedHandler) as server:
        server.seconds, server.pieces = seconds, pieces
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        project.configure("models.paced", base_url=url)
        try:
            yield url
        finally:
            server.shutdown()


@contextmanager
def scripted_judge(project: Project, *, seconds: float = 0) -> Iterator[list[float]]:
    """`--bench-judge=judge`, which gives full marks. The list gets the time of each verdict."""
    answered: list[float] = []

    def answer(request: Request) -> Reply:
        time.sleep(seconds)
        answered.append(time.time())
        return verdict(request, 4)

    with ScriptedModel(answer) as model:
        project.configure("models.judge", base_url=model.url, api_key_env="JUDGE_KEY")
        project.env["JUDGE_KEY"] = model.api_key
        yield answered


def require_judged(run: Run, answered: list[float]) -> None:
    judged = sum(one["judge"] == 1 and bool(one["artifacts"]) for one in run.trials)
    require(
        judged == len(answered) == len(run.trials),
        f"{judged} of {len(run.trials)} trials were judged, in {len(answered)} calls",
    )


def require_calls(run: Run, calls: int) -> None:
    metered = {one["model_calls"] for one in run.trials}
    require(metered == {calls}, f"trials made {sorted(metered)} model calls, not {calls}")
