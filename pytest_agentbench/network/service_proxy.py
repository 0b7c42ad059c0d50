"""Carrying connections to a service. HTTP is logged and may meet faults, and the rest is copied."""

from __future__ import annotations

import asyncio
import json
import re
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Protocol

import h11

from pytest_agentbench.network.active_faults import ActiveFaults
from pytest_agentbench.network.upstream import Streams
from pytest_agentbench.tasks.network_faults import HttpFault

_REQUEST_LINE = re.compile(rb"[A-Z]{3,20} \S+ HTTP/1\.[01]\r?\n")
_START_OF_ONE = re.compile(rb"[A-Z]{1,20}( \S*( [HTP/10.]{0,8}\r?)?)?")
_HOP_BY_HOP = re.compile(rb"(?im)^(connection|keep-alive|expect: *100-continue)\b.*\n")
_HEAD_END = re.compile(rb"\r?\n\r?\n")
_CHUNK = 1 << 16
_BODY_HELD = 1 << 20
_BODY_LOGGED = 1 << 16
_MOST_LOGGED = 64 << 20
_LINE_SECONDS = 0.2
_LOST_REPLY_SECONDS = 2


@dataclass
class LoggedRequest:
    """``status`` is the service's own, even if a ``fault`` hid it. Set-up is ``turn`` 0."""

    turn: int
    method: str
    path: str
    headers: dict[str, str]
    body: str
    status: int | None = None
    fault: str | None = None


class Server(Protocol):
    async def dial(self, port: int) -> socket.socket: ...

    async def open_ports(self) -> tuple[int, ...]: ...


class ServiceProxy:
    """Use it on the loop only. Each HTTP connection carries one request, so none goes unseen.

    With no ``port``, every port that the server opens is carried, and untouched unless it is to
    meet HTTP faults.
    """

    def __init__(self, name: str, port: int) -> None:
        self.name = name
        self.server: Server | None = None
        self._port = port
        self.turn = 0
        self.is_log_whole = True
        self._requests: list[LoggedRequest] = []
        self._logged = 0

    async def log(self) -> bytes:
        lines = (json.dumps(asdict(one), ensure_ascii=False) + "\n" for one in self._requests)
        return "".join(lines).encode()

    async def ports(self) -> tuple[int, ...]:
        if self._port:
            return (self._port,)
        return await self.server.open_ports() if self.server else ()

    async def serve(
        self, near: Streams, port: int, faults: ActiveFaults, cut: Callable[[], None]
    ) -> None:
        """``cut`` resets the client's connection."""
        with closing(near[1]):
            try:
                if not self.server:
                    raise ConnectionRefusedError
                far = await asyncio.open_connection(sock=await self.server.dial(port))
                with closing(far[1]):
                    await self._carry(near, far, faults)
            except (OSError, EOFError, asyncio.LimitOverrunError):
                cut()

    async def _carry(self, near: Streams, far: Streams, faults: ActiveFaults) -> None:
        reads_http = self._port or any(fault.service == self.name for fault in faults.http)
        said, greeting = await _first_words(near[0], far[0]) if reads_http else (b"", b"")
        if greeting is None and _REQUEST_LINE.match(said):
            said, request, body = await _read_request(near, said)
            if request:
                await self._exchange(near, far, faults, said, request, body)
                return
        far[1].write(said)
        near[1].write(greeting or b"")
        faults.answered(self.name)
        await asyncio.gather(_copy(near[0], far[1]), _copy(far[0], near[1]))

    async def _exchange(
        self,
        near: Streams,
        far: Streams,
        faults: ActiveFaults,
        said: bytes,
        request: h11.Request,
        body: bytes,
    ) -> None:
        method, path = request.method.decode(), request.target.decode(errors="replace")
        fault = faults.draw_http(self.name, method, path, body)
        if fault and fault.kind.startswith("http_"):
            near[1].write(_refusal(fault))
            near[1].write_eof()
            while await near[0].read(_CHUNK):  # Or a client that is still sending gets a reset.
                pass
            return
        headers = {name.decode(): text.decode(errors="replace") for name, text in request.headers}
        text = body[:_BODY_LOGGED].decode(errors="replace")
        logged = LoggedRequest(self.turn, method, path, headers, text)
        logged.fault = fault.kind if fault else None
        self._add(logged)
        far[1].write(said if "upgrade" in headers else _closing(said))
        sending = asyncio.create_task(_copy(near[0], far[1]))
        try:
            head = await _final_head(far[0])
            logged.status = int(status[1]) if (status := re.match(rb"\S+ (\d{3})", head)) else None
            if not fault:
                faults.answered(self.name)
            elif fault.kind == "slow_reply":
                await asyncio.sleep(fault.delay_ms / 1000)
            else:
                await _drain(far[0])
                raise ConnectionResetError
            near[1].write(head if logged.status in (None, 101) else _closing(head))
            await _copy(far[0], near[1])
        finally:
            sending.cancel()

    def _add(self, request: LoggedRequest) -> None:
        self._logged += len(repr(request))
        self.is_log_whole = self._logged <= _MOST_LOGGED
        if self.is_log_whole:
            self._requests.append(request)


async def _first_words(
    client: asyncio.StreamReader, server: asyncio.StreamReader
) -> tuple[bytes, bytes | None]:
    """Enough of the client's to tell HTTP by, and the server's if it speaks first."""
    said = b""
    while not said or (_START_OF_ONE.fullmatch(said) and len(said) < _CHUNK):
        reads = [asyncio.create_task(one.read(_CHUNK)) for one in (client, server)]
        try:
            patience = _LINE_SECONDS if said else None
            await asyncio.wait(reads, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for read in reads:
                read.cancel()
            await asyncio.wait(reads)
        more, greeting = (None if read.cancelled() else read.result() for read in reads)
        said += more or b""
        if not more or greeting is not None:
            return said, greeting
    return said, None


async def _read_request(near: Streams, said: bytes) -> tuple[bytes, h11.Request | None, bytes]:
    """The bytes so far, the request unless it is malformed, and the start of its body."""
    parser, request = h11.Connection(h11.SERVER, max_incomplete_event_size=_CHUNK), None
    parser.receive_data(said)
    raw, body = bytearray(said), bytearray()
    with suppress(h11.RemoteProtocolError):
        while len(raw) < _BODY_HELD:
            event = parser.next_event()
            if isinstance(event, h11.Request):
                request = event
                if parser.they_are_waiting_for_100_continue:
                    near[1].write(b"HTTP/1.1 100 Continue\r\n\r\n")
            elif isinstance(event, h11.Data):
                body += event.data
            elif event is h11.NEED_DATA:
                parser.receive_data(more := await near[0].read(_CHUNK))
                raw += more
            else:
                break
    return bytes(raw), request, bytes(body)


async def _final_head(server: asyncio.StreamReader) -> bytes:
    """The head of the reply, past any that only says to wait."""
    head = b""
    while line := await server.readline():
        head += line
        if not line.strip():
            if not re.match(rb"\S+ 10[023]", head):
                return head
            head = b""
    if not head:
        raise ConnectionResetError
    return head


def _closing(message: bytes) -> bytes:
    """The same request or reply, as the last on its connection."""
    if not (end := _HEAD_END.search(message)):
        return message
    head = _HOP_BY_HOP.sub(b"", message[: end.start()] + b"\r\n")
    return head + b"Connection: close\r\n\r\n" + message[end.end() :]


def _refusal(fault: HttpFault) -> bytes:
    status = HTTPStatus(int(fault.kind.removeprefix("http_")))
    body = json.dumps({"error": status.phrase})
    return (
        f"HTTP/1.1 {status.value} {status.phrase}\r\nRetry-After: {fault.retry_after}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
        f"Connection: close\r\n\r\n{body}"
    ).encode()


async def _drain(server: asyncio.StreamReader) -> None:
    """A streamed reply begins before its work is done."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LOST_REPLY_SECONDS):
            while await server.read(_CHUNK):
                pass


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(_CHUNK):
            sink.write(data)
            await sink.drain()
    with suppress(OSError):
        sink.write_eof()
