"""A container whose standard streams are a supervisor's pipe."""

from __future__ import annotations

import os
import socket
import struct
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.sandbox.caching import cache_id
from pytest_agentbench.sandbox.docker_engine import LABEL

if TYPE_CHECKING:
    from docker import APIClient

CACHE_LABEL = f"{LABEL}.cache"
OWNER_LABEL = f"{LABEL}.owner"

_FRAME = struct.Struct(">BxxxI")
_STDERR = 2


class ContainerProcess:
    def __init__(self, api: APIClient, **settings: Any) -> None:
        self._api = api
        self._container: str | None = None
        self._owner = Scratch(large=True)  # Its lock tells `agentbench clean` that we are alive.
        self._complaints = b""
        self._attached: Any = None
        self._engine: Any = None
        self.channel, self._inner = socket.socketpair()
        try:
            labels = {
                LABEL: f"{socket.gethostname()}:{os.getpid()}",
                CACHE_LABEL: cache_id(),
                OWNER_LABEL: str(self._owner.path),
            }
            self._container = container = api.create_container(**settings, labels=labels)["Id"]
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
            if self._container:
                self._api.remove_container(self._container, force=True, v=True)
        for end in filter(None, (self._engine, self._inner)):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        response = getattr(self._attached, "_response", None)
        for held in (response, self._attached, self._engine, self._inner, self.channel):
            if held is not None:
                with suppress(OSError, ValueError):
                    held.close()
        self._owner.close()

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
