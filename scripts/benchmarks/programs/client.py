"""An agent that streams replies on one connection, and prints each one's seconds to its first text.

python3 client.py CALLS PATH:KILOBYTES...
"""

from __future__ import annotations

import http.client
import json
import os
import sys
import time
import uuid
from urllib.parse import urlsplit

FIRST, LAST = b"firstword", b"lastword"
PAUSE_SECONDS = 0.005


def request(kilobytes: int) -> bytes:
    """Valid as Chat Completions and as Anthropic Messages."""
    line = 'The "total" of each region is in sheet two, in €.\n'
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": f"{n}. {line * 17}"}
        for n in range(kilobytes // 2 * 2)
    ]
    messages.append({"role": "user", "content": f"Go on, {uuid.uuid4()}."})
    return json.dumps(
        {"model": "any", "stream": True, "max_tokens": 1000, "messages": messages}
    ).encode()


def call(connection: http.client.HTTPConnection, path: str, body: bytes) -> float:
    key = os.environ["OPENAI_API_KEY"]
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    started = time.perf_counter()
    connection.request("POST", path, body, headers)
    response, received = connection.getresponse(), b""
    while FIRST not in received and (piece := response.read1()):
        received += piece
    seconds = time.perf_counter() - started
    received += response.read()
    if response.status != 200 or FIRST not in received or LAST not in received:
        sys.exit(f"not a whole reply: {response.status} {received[:500]!r}")
    return seconds


def main(calls: str, *cases: str) -> None:
    base = urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(base.netloc, timeout=120)
    seconds: dict[str, list[float]] = {case: [] for case in cases}
    for _ in range(int(calls)):
        for case in cases:
            path, kilobytes = case.split(":")
            seconds[case].append(call(connection, f"{base.path}/{path}", request(int(kilobytes))))
            time.sleep(PAUSE_SECONDS)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
