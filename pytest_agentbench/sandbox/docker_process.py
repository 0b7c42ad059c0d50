"""A container whose standard streams are a supervisor's pipe."""

from __future__ import annotations

import socket
import struct
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from docker import APIClient

_FRAME = struct.Struct(">BxxxI")
_STDERR = 2


class ContainerProcess:
    """Takes over a container that was created and not yet started."""

    def __init__(self, api: APIClient, container: str) -> None:
        self._api = api
        self._container = container
        self._complaints = b""
        self._attached: Any = None
        self._engine: Any = None
        self.channel, self._inner = socket.socketpair()
        try:
            streams = dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1)
            self._attached = api.attach_socket(container, params=streams)
            self._engine = getattr(self._attached, "_sock", self._attached)
            self._engine.settimeout(None)  # The SDK's would end a trial that is quiet for a minute.
            api.start(container)
        except BaseException:
            self.destroy()
            raise
        for pump in (self._from_engine, self._to_engine):
            threading.Thread(target=pump, name="agentbench-docker", daemon=True).start()

    def complaints(self) -> str:
        return self._complaints.decode(errors="replace")

    def destroy(self) -> None:
        # An engine that is gone or already removing it needs no more from us: the container
        # removes itself once its pipe closes.
        with suppress(Exception):
            self._api.remove_container(self._container, force=True, v=True)
        for end in filter(None, (self._engine, self._inner)):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        response = getattr(self._attached, "_response", None)
        for held in (response, self._attached, self._engine, self._inner, self.channel):
            if held is not None:
                with suppress(OSError, ValueError):
                    held.close()

    def _to_engine(self) -> None:
        with suppress(OSError):
            while data := self._inner.recv(1 << 18):
                self._engine.sendall(data)

    def _from_engine(self) -> None:
        with suppress(OSError, EOFError):
            while True:
                stream, size = _FRAME.unpack(self._take(_FRAME.size))
                if stream == _STDERR:
                    self._complaints = (self._complaints + self._take(size))[-2000:]
                else:
                    self._inner.sendall(self._take(size))
        with suppress(OSError):
            self._inner.shutdown(socket.SHUT_RDWR)

    def _take(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._engine.recv(size - len(data))):
                raise EOFError
            data += more
        return data
