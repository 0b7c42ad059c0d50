"""Plain HTTP through the host's proxy. Most proxies tunnel to port 443 alone."""

from __future__ import annotations

from collections.abc import Mapping

import aiohttp
from aiohttp import web
from yarl import URL

from pytest_agentbench.network import local_http
from pytest_agentbench.network.upstream import Streams

_HOP_BY_HOP = {"connection", "host", "keep-alive", "proxy-authorization", "transfer-encoding"}


async def dial(host: str, proxy: str) -> Streams:
    async def forward(request: web.BaseRequest) -> web.StreamResponse:
        # The host is the one that the policy admitted, whatever the request says.
        url = URL(f"http://{host}/{request.rel_url.raw_path_qs.removeprefix('/')}", encoded=True)
        timeout = aiohttp.ClientTimeout(sock_connect=15)
        try:
            async with (
                aiohttp.ClientSession(auto_decompress=False, timeout=timeout) as session,
                session.request(
                    request.method,
                    url,
                    proxy=proxy,
                    headers=_end_to_end(request.headers),
                    skip_auto_headers=("Accept-Encoding", "Content-Type", "User-Agent"),
                    data=request.content if request.body_exists else None,
                    allow_redirects=False,
                ) as answer,
            ):
                response = web.StreamResponse(
                    status=answer.status, headers=_end_to_end(answer.headers)
                )
                await response.prepare(request)
                async for chunk in answer.content.iter_any():
                    await response.write(chunk)
                return response
        except aiohttp.ClientError:
            if request.transport:
                request.transport.abort()
            return web.Response(status=502)

    return await local_http.dial(forward)


def _end_to_end(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in _HOP_BY_HOP]
