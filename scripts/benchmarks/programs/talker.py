"""An agent with one long conversation, in which each call adds a tool's output of 2.5 KB.

python3 talker.py CALLS
"""

from __future__ import annotations

import http.client
import json
import os
import sys
import time
from urllib.parse import urlsplit


def main(calls: str) -> None:
    base = urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(base.netloc, timeout=120)
    key = os.environ["OPENAI_API_KEY"]
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    start = '{"model": "any", "tools": [{"type": "function", "function": {"name": "read"}}]'
    history = json.dumps({"role": "user", "content": "Read every page."})
    for number in range(int(calls)):
        body = f'{start}, "messages": [{history}]}}'
        connection.request("POST", f"{base.path}/chat/completions", body.encode(), headers)
        message = json.load(connection.getresponse())["choices"][0]["message"]
        # As with real tools, no output is quite the recorded one.
        page = f"Read in {time.time() % 1:.6f} s.\n"
        page += "".join(f"Line {n} of page {number} is within its budget.\n" for n in range(56))
        result = {"role": "tool", "tool_call_id": message["tool_calls"][0]["id"], "content": page}
        history += f", {json.dumps(message)}, {json.dumps(result)}"


if __name__ == "__main__":
    main(*sys.argv[1:])
