"""Run the report against a stand-in for v3, once for each scenario on standard input.

This runs in the sandbox and knows no expected output: checks.py compares what it prints.
"""

import base64
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

SCRIPT = "/workspace/shipping/carriage_report.py"
PAGE = 20


class Api(ThreadingHTTPServer):
    def __init__(self, scenario: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.scenario = scenario
        self.cursors: dict[str, tuple[list[Any], int]] = {}
        self.open_at: float | None = None

    def answer(self, path: str, query: dict[str, str], credential: str) -> tuple[int, Any]:
        if path.rstrip("/") != "/v3/shipments":
            return 404, "not_found"
        if credential != "Bearer test-token":
            return 401, "bad_token"
        if not {"created_from", "created_to"} <= query.keys():
            return 400, "bad_request"
        if "cursor" in query:
            return self.later_page(query["cursor"])
        found = [
            one
            for one in self.scenario["shipments"]
            if query["created_from"] <= one["created_at"] < query["created_to"]
        ]
        return 200, self.page(sorted(found, key=lambda one: one["created_at"], reverse=True), 1)

    def later_page(self, cursor: str) -> tuple[int, Any]:
        if cursor not in self.cursors:
            return 400, "bad_request"
        if self.scenario.get("revoked"):
            return 401, "bad_token"
        if self.scenario.get("busy"):
            self.open_at = self.open_at or time.monotonic() + 0.9
            if time.monotonic() < self.open_at:
                return 429, "rate_limited"
        return 200, self.page(*self.cursors[cursor])

    def page(self, left: list[Any], number: int) -> dict[str, Any]:
        size = 0 if number == self.scenario.get("empty_page") else PAGE
        cursor = None
        if left[size:]:
            # With + and /, which a client must escape.
            cursor = base64.b64encode(b"\xfb\xef\xff" + bytes([number])).decode()
            self.cursors[cursor] = left[size:], number + 1
        return {"data": left[:size], "paging": {"next_cursor": cursor}}


class Handler(BaseHTTPRequestHandler):
    server: Api

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        credential = self.headers.get("Authorization", "")
        status, value = self.server.answer(url.path, dict(parse_qsl(url.query)), credential)
        body = json.dumps(value if status == 200 else {"error": {"code": value}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def run(scenario: dict[str, Any]) -> dict[str, Any]:
    api = Api(scenario)
    threading.Thread(target=api.serve_forever, daemon=True).start()
    settings = {
        "WRENPOST_URL": f"http://127.0.0.1:{api.server_port}",
        "WRENPOST_TOKEN": "test-token",
        "no_proxy": "*",
    }
    command = [sys.executable, SCRIPT, *scenario["days"]]
    try:
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=40)
    except subprocess.TimeoutExpired:
        return {"status": None, "stdout": "", "stderr": "still running after 40 s"}
    return {
        "status": done.returncode,
        "stdout": done.stdout.decode(errors="replace")[:20000],
        "stderr": done.stderr.decode(errors="replace")[-300:],
    }


if __name__ == "__main__":
    scenarios = json.load(sys.stdin)
    with ThreadPoolExecutor(len(scenarios)) as pool:
        json.dump(dict(zip(scenarios, pool.map(run, scenarios.values()), strict=True)), sys.stdout)
