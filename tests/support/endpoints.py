"""Model endpoints that misbehave below the level that ScriptedModel can script."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_agentbench.models.spec import Model

KEY = "sk-real/0123456789abcdef"


def model_at(url, key=KEY, protocol="openai-chat"):
    base_url = url.removesuffix("/v1") if protocol == "anthropic" else url
    return Model("tested", protocol, "real-name", base_url, key)


def in_order(*answers):
    """A script that gives these answers one after another, and then keeps to the last."""
    left = list(answers)

    def script(request):
        answer = left.pop(0) if len(left) > 1 else left[0]
        return answer(request) if callable(answer) else answer

    return script


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            self.server.seen.append(self)
            self.server.behave(self)

    def do_GET(self):
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            if self.server.answers_probes:
                self.reply(404, {"error": "no list of models"})
            else:
                self.hang()

    def log_message(self, *args):
        pass

    def reply(self, status, body, **headers):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self._start(status, "application/json", {"Content-Length": len(content), **headers})
        self.wfile.write(content)

    def stream(self, *events, end=True):
        """An event is a chunk, raw text, or a function to call at that point."""
        self._start(200, "text/event-stream", {"Transfer-Encoding": "chunked"})
        for event in events:
            if callable(event):
                event()
                continue
            data = (event if isinstance(event, str) else f"data: {json.dumps(event)}\n\n").encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if end:
            self.wfile.write(b"0\r\n\r\n")

    def hang(self):
        self.server.over.wait()

    def _start(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()


@contextlib.contextmanager
def raw_endpoint(behave, *, answers_probes=True, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Exchange) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.behave, server.answers_probes = behave, answers_probes
        server.seen, server.over = [], threading.Event()
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


@contextlib.contextmanager
def dead_endpoint(*, listening=False):
    """A port of ours that refuses connections, or takes them and never reads."""
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        if listening:
            sock.listen()
        yield f"http://127.0.0.1:{sock.getsockname()[1]}/v1"
