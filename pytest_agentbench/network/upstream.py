"""Resolving and reaching real hosts, from the host and through its proxy."""

from __future__ import annotations

import asyncio
import base64
import socket
import ssl
from urllib.parse import SplitResult, unquote, urlsplit

from pytest_agentbench.core.proxy import host_proxy

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CONNECT_SECONDS = 15


async def lookup(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in sorted(found, key=lambda e: e[0])))


def proxy_for(host: str, port: int) -> SplitResult | None:
    url = host_proxy(host, "http" if port == 80 else "https", "https")
    return urlsplit(url) if url else None


async def connect(host: str, addresses: list[str], port: int) -> Streams:
    """Connect to one of the addresses that the policy saw: the name is not resolved again."""
    if proxy := proxy_for(host, port):
        async with asyncio.timeout(_CONNECT_SECONDS):
            return await _tunnel(proxy, host, port)
    failure: OSError = ConnectionError(f"{host} has no address")
    for address in addresses:
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                return await asyncio.open_connection(address, port)
        except OSError as error:
            failure = error
    raise failure


async def _tunnel(proxy: SplitResult, host: str, port: int) -> Streams:
    secure = proxy.scheme == "https"
    reader, writer = await asyncio.open_connection(
        proxy.hostname,
        proxy.port or (443 if secure else 80),
        ssl=ssl.create_default_context() if secure else None,
    )
    try:
        lines = [f"CONNECT {host}:{port} HTTP/1.1", f"Host: {host}:{port}"]
        if proxy.username:
            account = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
            lines.append(
                f"Proxy-Authorization: Basic {base64.b64encode(account.encode()).decode()}"
            )
        writer.write("\r\n".join([*lines, "", ""]).encode())
        status = (await reader.readuntil(b"\r\n\r\n")).splitlines()[0]
        if status.split()[1:2] != [b"200"]:
            raise ConnectionError(f"the proxy answered {status.decode('latin-1')}")
    except BaseException:
        writer.close()
        raise
    return reader, writer
