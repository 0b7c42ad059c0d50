"""The react agent's client for MCP's streamable HTTP.

Its requests start inside the sandbox, so that they meet the same faults as any agent's.
"""

from __future__ import annotations

import json
from itertools import count
from typing import Any

from pytest_agentbench.core.protocols import McpServer, Sandbox
from pytest_agentbench.models.protocols.json_values import Json, mapping, mappings, parse_object
from pytest_agentbench.models.protocols.sse import EventSplitter
from pytest_agentbench.sandbox.carried_python import PYTHON

_VERSION = "2025-06-18"
_SECONDS = 600
_MOST_PAGES = 100
_ANY_PYTHON = f'[ -x {PYTHON} ] && exec {PYTHON} -I -c "$0"; exec python3 -I -c "$0"'
_POST = """
import json, sys, urllib.error, urllib.request
url, headers, body = json.load(sys.stdin)
try:
    reply = urllib.request.urlopen(urllib.request.Request(url, body.encode(), headers))
    print(reply.headers.get("Mcp-Session-Id", ""), reply.read().decode(errors="replace"), sep="\\n")
except urllib.error.HTTPError as error:
    sys.exit(f"HTTP {error.code}: {error.read().decode(errors='replace')}")
except Exception as error:
    sys.exit(f"the connection failed: {error}")
"""


class McpError(Exception):
    """A request that got no result."""


class McpClient:
    def __init__(self, sandbox: Sandbox, server: McpServer) -> None:
        self._sandbox = sandbox
        self._url = server.url
        self._numbers = count(1)
        self._headers = {
            **server.headers,
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }

    def tools(self) -> list[Json]:
        """Begin the session, and list what the server offers."""
        about = {"capabilities": {}, "clientInfo": {"name": "react", "version": "1"}}
        agreed = self._ask("initialize", protocolVersion=_VERSION, **about)
        self._headers["MCP-Protocol-Version"] = str(agreed.get("protocolVersion", _VERSION))
        self._post({"method": "notifications/initialized"})
        pages = [self._ask("tools/list")]
        while (cursor := pages[-1].get("nextCursor")) and len(pages) < _MOST_PAGES:
            pages.append(self._ask("tools/list", cursor=cursor))
        return [tool for page in pages for tool in mappings(page.get("tools"))]

    def call(self, name: str, arguments: Json) -> str:
        result = self._ask("tools/call", name=name, arguments=arguments)
        texts = [
            one.get("text") or f"[{one.get('type')}]" for one in mappings(result.get("content"))
        ]
        return "\n".join(map(str, texts)) or json.dumps(result.get("structuredContent", ""))

    def _ask(self, method: str, **params: Any) -> Json:
        number = next(self._numbers)
        text = self._post({"id": number, "method": method, "params": params})
        events = EventSplitter().feed(text.encode() + b"\n\n")
        for one in (text, *(event.field("data") for event in events)):
            if (reply := parse_object(one)) and reply.get("id") == number and "method" not in reply:
                if "error" in reply:
                    raise McpError(mapping(reply["error"]).get("message", "an error"))
                return mapping(reply.get("result"))
        raise McpError("the server's reply held no result")

    def _post(self, message: Json) -> str:
        given = json.dumps([self._url, self._headers, json.dumps({"jsonrpc": "2.0", **message})])
        done = self._sandbox.run(["bash", "-c", _ANY_PYTHON, _POST], stdin=given, timeout=_SECONDS)
        if done.exit_code:
            raise McpError(done.stderr.strip() or f"no answer within {_SECONDS} s")
        session, _, text = done.stdout.partition("\n")
        if session:
            self._headers["Mcp-Session-Id"] = session
        return text
