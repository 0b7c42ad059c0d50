"""Taking an agent's request, alike for the gateway and for a replay."""

from __future__ import annotations

from aiohttp import web

MAX_REQUEST_BYTES = 128 * 2**20
TOO_LARGE = f"A request may hold {MAX_REQUEST_BYTES >> 20} MiB at most."


def has_token(request: web.BaseRequest, token: str) -> bool:
    bearer = request.headers.get("Authorization", "").split()[-1:]
    return token in (*bearer, request.headers.get("x-api-key"))


async def read_body(request: web.BaseRequest) -> bytes | None:
    """None when it is over the limit."""
    if (request.content_length or 0) > MAX_REQUEST_BYTES:
        return None
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    content = bytearray()
    async for piece in request.content.iter_any():
        content += piece
        if len(content) > MAX_REQUEST_BYTES:
            return None
    return bytes(content)
