"""The host's end of the pipe to a sandbox's supervisor."""

from __future__ import annotations

import functools
import itertools
import marshal
import os
import queue
import socket
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any, Protocol

from pytest_agentbench import guest
from pytest_agentbench.core.errors import SandboxError, describe
from pytest_agentbench.guest.mux import Mux

Message = dict[str, Any]

# The supervisor's source comes down the pipe, so that no image or engine needs a file of ours.
# Its bytecode comes too, which saves a sandbox with our version of Python 20 ms.
_BOOT = """
import marshal, os, sys
from _frozen_importlib_external import MAGIC_NUMBER
if sys.version_info < (3, 10):
    sys.exit("the sandbox needs Python 3.10 or newer, and has " + sys.version.split()[0])
def take(size, data=b""):
    while len(data) < size:
        data += os.read(0, size - len(data)) or sys.exit()
    return data
package = sys.modules["guest"] = type(sys)("guest")
magic, modules = marshal.loads(take(int(take(8))))
for name, source, bytecode in modules:
    module = sys.modules["guest." + name] = type(sys)("guest." + name)
    module.__package__ = "guest"
    setattr(package, name, module)
    code = marshal.loads(bytecode) if magic == MAGIC_NUMBER else compile(source, name, "exec")
    exec(code, vars(module))
module.main()
"""
_MODULES = ("mux", "tree", "system", "processes", "port_mapping", "relay", "watch", "supervisor")
_MARSHAL_VERSION = 2  # Which every Python reads.


def boot_command(*python: str) -> list[str]:
    return [*python, "-I", "-S", "-B", "-X", "utf8", "-c", _BOOT]


@functools.cache
def _program() -> bytes:
    folder = Path(guest.__file__).parent
    modules = []
    for name in _MODULES:
        source = (folder / f"{name}.py").read_text("utf-8")
        code = compile(source, name, "exec", dont_inherit=True, optimize=0)
        modules.append((name, source, marshal.dumps(code)))
    program = marshal.dumps((MAGIC_NUMBER, modules), _MARSHAL_VERSION)
    return b"%08d%b" % (len(program), program)


class Process(Protocol):
    """A started supervisor, as a back end provides it."""

    channel: socket.socket

    def complaints(self) -> str:
        """What it wrote to standard error."""

    def destroy(self) -> None: ...


class SupervisorPipe:
    """Safe to call from any thread; ``on_event`` runs on the pipe's own."""

    def __init__(self, process: Process, on_event: Callable[[Message], None]) -> None:
        self._process = process
        self._on_event = on_event
        self._numbers = itertools.count(2, 2)
        self._calls: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._pending: dict[int, Future[Message]] = {}
        self._lock = threading.Lock()
        self._lost: str | None = None
        self._wake, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        with suppress(OSError):
            process.channel.sendall(_program())
        self._write_fd = os.dup(process.channel.fileno())
        self._mux = Mux(process.channel.fileno(), self._write_fd, self._receive)
        self._mux.watch(self._wake.fileno(), self._run_calls)
        self._thread = threading.Thread(target=self._serve, name="agentbench-pipe", daemon=True)
        self._thread.start()

    def tell(self, op: str, **details: object) -> None:
        self._soon(lambda: self._mux.send({"op": op, **details}))

    def ask(
        self, op: str, streams: int = 0, **details: object
    ) -> tuple[int, Future[Message], Sequence[socket.socket]]:
        """Send a request; return its id, its reply to come, and our end of each of its streams."""
        reply: Future[Message] = Future()
        with self._lock:
            if self._lost:
                raise SandboxError(self._lost)
            number = next(self._numbers)
            pairs = {next(self._numbers): socket.socketpair() for _ in range(streams)}
            self._pending[number] = reply

            def send() -> None:
                self._mux.send({"op": op, "id": number, "streams": list(pairs), **details})
                for stream, (_, theirs) in pairs.items():
                    self._mux.attach(stream, theirs)

            self._soon(send)
        return number, reply, [ours for ours, _ in pairs.values()]

    def accept(self, stream: int) -> socket.socket:
        """Take up a stream that the sandbox opened. Only for ``on_event``."""
        ours, theirs = socket.socketpair()
        self._mux.attach(stream, theirs)
        return ours

    def reset(self, stream: int) -> None:
        self._mux.resets_due.add(stream)
        self._soon(lambda: self._mux.reset(stream))

    def close(self) -> None:
        self._soon(lambda: setattr(self._mux, "open", False))
        self._thread.join()

    def _soon(self, call: Callable[[], None]) -> None:
        self._calls.put(call)
        with suppress(OSError):
            self._waker.send(b"!")

    def _run_calls(self) -> None:
        self._wake.recv(1 << 16)
        self._drain_calls()

    def _drain_calls(self) -> None:
        while not self._calls.empty():
            self._calls.get()()

    def _receive(self, message: Message) -> None:
        if message["op"] != "reply":
            self._on_event(message)
        elif reply := self._pending.pop(message["id"], None):
            if "error" in message:
                reply.set_exception(SandboxError(f"in the sandbox: {message['error']}"))
            else:
                reply.set_result(message)

    def _serve(self) -> None:
        cause = None
        try:
            while self._mux.open:
                self._mux.step(None)
        except Exception as error:
            cause = describe(error)
        cause = cause or self._process.complaints().strip() or "its first process ended"
        with self._lock:
            self._lost = f"the sandbox was lost: {cause}"
        self._drain_calls()
        self._mux.close()
        os.close(self._write_fd)
        self._wake.close()
        self._waker.close()
        for reply in self._pending.values():
            reply.set_exception(SandboxError(self._lost))
