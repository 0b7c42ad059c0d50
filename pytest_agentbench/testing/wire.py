"""What the three protocols' replies share."""

from __future__ import annotations

import json
from typing import Any

from pytest_agentbench.testing.script import Reply

Json = dict[str, Any]


def error(status: int, message: str) -> Json:
    """One shape that the clients of all three protocols read."""
    kinds = {401: "authentication_error", 429: "rate_limit_error"}
    kind = kinds.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def event(data: Json) -> str:
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def cache_details(reply: Reply) -> Json:
    written = {"cache_write_tokens": reply.cache_write_tokens} if reply.cache_write_tokens else {}
    return {"cached_tokens": reply.cached_tokens, **written}


def halves(text: str) -> list[str]:
    """Two pieces, so that a client has to join them as it must with a real model."""
    middle = len(text) // 2
    return [piece for piece in (text[:middle], text[middle:]) if piece]
