"""Answering a connection with an HTTP handler of our own, without opening a port."""

from __future__ import annotations

import asyncio
import logging
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiohttp import web

from pytest_agentbench.network.upstream import Streams

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

_accepting: set[asyncio.Task[None]] = set()


async def dial(handler: Handler, tls: ssl.SSLContext | None = None) -> Streams:
    ours, theirs = socket.socketpair()
    # An agent's malformed request is no news for the person who runs the tests.
    quiet = logging.Logger("agentbench.pages", logging.CRITICAL)
    server = web.Server(handler, access_log=None, logger=quiet, handler_cancellation=True)

    async def accept() -> None:
        with suppress(OSError):
            await asyncio.get_running_loop().connect_accepted_socket(server, theirs, ssl=tls)

    # A TLS handshake needs the client's bytes, which flow only once we have returned.
    task = asyncio.create_task(accept())
    _accepting.add(task)
    task.add_done_callback(_accepting.discard)
    return await asyncio.open_connection(sock=ours)
