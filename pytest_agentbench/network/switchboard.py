"""The host's side of one sandbox's network: a local address for each name, and its traffic."""

from __future__ import annotations

import asyncio
import re
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Any

from pytest_agentbench.core import loop
from pytest_agentbench.core.protocols import Relay
from pytest_agentbench.network import upstream
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.trust import host_authorities

# These addresses exist only inside the sandbox. They look public because agents' fetch tools
# refuse private and reserved ranges.
_OWN_ADDRESS = IPv4Address("11.77.0.1")
_NETMASK = "255.255.0.0"
_MOST_NAMES = 4000
_MOST_AT_ONCE = 200
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


@dataclass(frozen=True)
class _Destination:
    host: str
    local: str
    addresses: list[str]
    reachable: bool


class Switchboard:
    addresses = str(_OWN_ADDRESS), _NETMASK

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.refused: set[str] = set()
        self._relay: Relay
        self._by_host: dict[str, _Destination] = {}
        self._by_address: dict[str, _Destination] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._used = False

    def attach(self, relay: Relay) -> None:
        self._relay = relay

    def certificates(self) -> str:
        return host_authorities()

    def resolve(self, query: bytes, reply: Callable[[bytes], None]) -> None:
        if len(self._tasks) < 2 * _MOST_AT_ONCE:
            self._start(self._answer(query, reply))

    def connect(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        if len(self._tasks) < _MOST_AT_ONCE and address in self._by_address:
            self._start(self._carry(self._by_address[address], port, client, reset))
        else:
            reset()
            client.close()

    def close(self) -> None:
        async def end_all() -> None:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

        if self._used:
            loop.call(end_all())

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def tracked() -> None:
            task = asyncio.current_task()
            assert task
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            await work

        self._used = True
        loop.submit(tracked())

    async def _answer(self, packet: bytes, reply: Callable[[bytes], None]) -> None:
        import dns.exception
        import dns.message
        import dns.rcode
        import dns.rdatatype
        import dns.rrset

        try:
            query = dns.message.from_wire(packet)
            (question,) = query.question
            response = dns.message.make_response(query, recursion_available=True)
        except (dns.exception.DNSException, ValueError):
            return
        try:
            found = await self._destination(question.name.to_text(omit_final_dot=True).lower())
        except OSError:
            response.set_rcode(dns.rcode.SERVFAIL)
        else:
            if found is None:
                response.set_rcode(dns.rcode.NXDOMAIN)
            elif question.rdtype == dns.rdatatype.A:
                response.answer.append(
                    dns.rrset.from_text(question.name, 0, "IN", "A", found.local)
                )
        reply(response.to_wire())

    async def _destination(self, host: str) -> _Destination | None:
        if host in self._by_host:
            return self._by_host[host]
        if not self.policy.internet or not _HOST_NAME.fullmatch(host):
            return None
        try:
            addresses = await upstream.lookup(host)
        except socket.gaierror as error:
            if "." in host and upstream.proxy_for(host, 443):
                return self._register(host, [], reachable=True)
            if error.errno == socket.EAI_AGAIN:
                raise
            return None
        admitted = [address for address in addresses if self.policy.admits(host, address)]
        if not admitted:
            self.refused.add(host)
        return self._register(host, admitted, reachable=bool(admitted))

    def _register(self, host: str, addresses: list[str], reachable: bool) -> _Destination:
        if host not in self._by_host:
            if len(self._by_host) >= _MOST_NAMES:
                raise OSError("too many names")
            local = str(_OWN_ADDRESS + len(self._by_host) + 1)
            destination = _Destination(host, local, addresses, reachable)
            self._by_host[host] = self._by_address[local] = destination
            for port in self.policy.open_ports if reachable else ():
                self._relay.listen(local, port)
        return self._by_host[host]

    async def _carry(
        self, to: _Destination, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        near = await asyncio.open_connection(sock=client)
        far = None
        try:
            if not to.reachable or port not in self.policy.open_ports:
                raise ConnectionRefusedError
            far = await upstream.connect(to.host, to.addresses, port)
            async with asyncio.TaskGroup() as both:
                both.create_task(_pour(near[0], far[1]))
                both.create_task(_pour(far[0], near[1]))
        except* (OSError, EOFError):
            reset()
        finally:
            for _, writer in filter(None, (near, far)):
                writer.close()


async def _pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while data := await source.read(1 << 18):
        sink.write(data)
        await sink.drain()
    with suppress(OSError, NotImplementedError):
        sink.write_eof()
