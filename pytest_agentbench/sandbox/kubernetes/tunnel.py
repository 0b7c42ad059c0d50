"""A connection to a port on a pod's loopback, by way of the API server."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING

from pytest_agentbench.core import loop
from pytest_agentbench.core.errors import SandboxError, describe
from pytest_agentbench.sandbox.kubernetes.api import Namespace

if TYPE_CHECKING:
    from aiohttp import ClientWebSocketResponse

_DATA = b"\0"  # A message begins with its channel. The other is for errors.
_GREETING_SECONDS = 30


def open_tunnel(
    namespace: Namespace, pod: str, port: int, on_loss: Callable[[], None]
) -> socket.socket:
    """Return once the pod has sent one byte. Raises ConnectionError if another try may work.

    If the far end goes first, ``on_loss`` is called before the socket shows it.
    """
    opened: Future[socket.socket] = Future()

    async def run() -> None:
        from aiohttp import ClientSession

        try:
            async with ClientSession() as session:
                async with asyncio.timeout(_GREETING_SECONDS):
                    remote = await namespace.forward(session, pod, port)
                    incoming = _incoming(remote)
                    await anext(incoming)
                ours, theirs = socket.socketpair()
                opened.set_result(theirs)
                with ours:
                    await _carry(ours, remote, incoming, on_loss)
        except Exception as error:
            if not opened.done():
                is_final = isinstance(error, SandboxError)
                opened.set_exception(error if is_final else ConnectionError(describe(error)))

    loop.in_thread(lambda: asyncio.run(run()), "agentbench-pod")
    return opened.result()


async def _incoming(remote: ClientWebSocketResponse) -> AsyncIterator[bytes]:
    begun = set()
    async for message in remote:
        if not isinstance(message.data, bytes):
            break
        channel = message.data[:1]
        data = message.data[1 if channel in begun else 3 :]  # Each begins with the port's number.
        begun.add(channel)
        if data and channel != _DATA:
            raise ConnectionError(data.decode(errors="replace"))
        if data:
            yield data
    raise ConnectionError("the connection was closed")


async def _carry(
    local: socket.socket,
    remote: ClientWebSocketResponse,
    incoming: AsyncIterator[bytes],
    on_loss: Callable[[], None],
) -> None:
    """Until the local end is closed."""
    events = asyncio.get_running_loop()
    local.setblocking(False)

    async def receive() -> None:
        try:
            async for data in incoming:
                with suppress(OSError):
                    await events.sock_sendall(local, data)
        except Exception:
            await asyncio.wrap_future(loop.in_thread(on_loss))
        finally:
            with suppress(OSError):
                local.shutdown(socket.SHUT_WR)

    receiving = asyncio.create_task(receive())
    try:
        while data := await events.sock_recv(local, 1 << 18):
            with suppress(Exception):  # A loss is for the receiving side to report.
                await remote.send_bytes(_DATA + data)
    finally:
        receiving.cancel()
