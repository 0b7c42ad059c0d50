"""A loopback port to a gateway, for agents whose loop runs on the host."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from pytest_agentbench.core import loop


@contextmanager
def host_port(accept: Callable[[socket.socket], None]) -> Iterator[str]:
    """Yields its URL. The gateway's token keeps the machine's other users out."""

    def admit() -> None:
        with suppress(OSError):
            accept(listener.accept()[0])

    async def watch() -> None:
        asyncio.get_running_loop().add_reader(listener, admit)

    async def unwatch() -> None:
        asyncio.get_running_loop().remove_reader(listener)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        loop.call(watch())
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            loop.call(unwatch())
