"""The host's side of one sandbox's network: a local address for each name, and its traffic."""

from __future__ import annotations

import asyncio
import re
import socket
from collections.abc import Callable, Coroutine, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from ipaddress import IPv4Address
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core import loop
from pytest_agentbench.core.containers import Access
from pytest_agentbench.core.protocols import Relay
from pytest_agentbench.network import fake_ip, upstream
from pytest_agentbench.network.active_faults import ActiveFaults, Target, ascii_host
from pytest_agentbench.network.connection import Connection
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.trust import host_authorities, own_authority
from pytest_agentbench.tasks.network_faults import NetworkFault

if TYPE_CHECKING:
    from pytest_agentbench.network.service_proxy import ServiceProxy

# These addresses exist only inside the sandbox. They look public because agents' fetch tools
# refuse private and reserved ranges.
_OWN_ADDRESS = IPv4Address("11.77.0.1")
_NETMASK = "255.255.0.0"
_MOST_NAMES = 4000
_MOST_AT_ONCE = 200
NO_SUCH_NAME = "there is no such name"
_HOST_NAME = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


@dataclass
class _Destination:
    host: str
    local: str
    addresses: list[str]
    ports: tuple[int, ...]
    service: ServiceProxy | None = None
    listening: set[int] = field(default_factory=set)

    def at(self, port: int) -> Target:
        return Target(self.host, self.addresses, port, self.service is not None)


class NetworkRouter:
    """``pages`` is a task's web/ folder. Apart from the Network calls, use it on the loop only."""

    addresses = str(_OWN_ADDRESS), _NETMASK

    def __init__(self, policy: Policy, pages: Path | None = None) -> None:
        self.policy = policy
        self.active_faults = ActiveFaults()
        self.refused: set[str] = set()
        self.failures: dict[str, str] | None = None  # If set, why each host's last attempt failed.
        self.trouble: str | None = None  # Why this machine kept the sandbox off the internet.
        self._sites = (
            {ascii_host(one.name): one for one in pages.iterdir() if one.is_dir()} if pages else {}
        )
        self.services: Mapping[str, ServiceProxy] = {}
        self._relay: Relay
        self._by_host: dict[str, _Destination] = {}
        self._by_address: dict[str, _Destination] = {}
        self._connections: set[Connection] = set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._used = False

    def attach(self, relay: Relay) -> None:
        self._relay = relay

    def certificates(self) -> str:
        ours = own_authority().cert_pem.bytes().decode() if self._sites else ""
        return f"{host_authorities()}\n{ours}"

    def resolve(self, query: bytes, reply: Callable[[bytes], None]) -> None:
        async def answer() -> None:
            from pytest_agentbench.network import names

            if packet := await names.answer(query, self._lookup):
                reply(packet)

        if len(self._tasks) < 2 * _MOST_AT_ONCE:
            self._start(answer())

    def connect(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        self._start(self._carry(address, port, client, reset))

    def knocked(self, address: str, port: int) -> None:
        async def note() -> None:
            to = self._by_address.get(address)
            if to and port in to.ports and self.active_faults.over("block_ip", to.at(port)):
                self.active_faults.meet("block_ip", to.host)

        self._start(note())

    def close(self) -> None:
        async def end_all() -> None:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

        if self._used:
            loop.call(end_all())

    async def restrict(self, only: Access) -> None:
        self.policy = replace(self.policy, only=only)
        for connection in list(self._connections):
            if not self._is_known(connection.target.host):
                self._connections.remove(connection)
                connection.cut()

    def begin(self, fault: NetworkFault) -> None:
        self.active_faults.active.append(fault)
        self._adjust(*self._by_host.values())
        for connection in list(self._connections):
            if self.active_faults.over("block_ip", connection.target):
                self.active_faults.meet("block_ip", connection.target.host)
                self._connections.remove(connection)
                connection.cut()

    def end(self, fault: NetworkFault) -> None:
        self.active_faults.active.remove(fault)
        self._adjust(*self._by_host.values())

    def _adjust(self, *destinations: _Destination) -> None:
        """A blocked port has no listener, so that clients see a refused connection."""
        for to in destinations:
            for port in to.ports:
                if self.active_faults.over("block_ip", to.at(port)):
                    to.listening.discard(port)
                    self._relay.unlisten(to.local, port)
                elif port not in to.listening:
                    to.listening.add(port)
                    self._relay.listen(to.local, port)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        async def tracked() -> None:
            task = asyncio.current_task()
            assert task
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
            await work

        self._used = True
        loop.submit(tracked())

    def _is_known(self, host: str) -> bool:
        return self.policy.reaches(host) or host in self._sites or host in self.services

    def _note(self, host: str, failure: str | None) -> None:
        if self.failures is None or "." not in host or host in self.services:
            return
        if not failure:
            self.failures.pop(host, None)
        elif len(self.failures) < _MOST_NAMES:
            self.failures[host] = failure

    async def _lookup(self, host: str, wants_address: bool) -> str | None:
        if not _HOST_NAME.fullmatch(host):
            return None
        if not self._is_known(host):
            self._note(host, "the internet is off" if self.policy.only.allows(host) else None)
            return None
        target = Target(host, is_service=host in self.services)
        self.active_faults.on_lookup(target)
        if self.active_faults.over("dns_fail", target):
            if wants_address:
                self.active_faults.meet("dns_fail", host)
            raise OSError("a DNS fault")
        if wants_address and self.active_faults.over("latency_loss", target):
            await self.active_faults.round_trip(
                target, self.active_faults.chance(host, "dns"), first=True
            )
        try:
            found = self._by_host.get(host) or await self._discover(host)
        except OSError as error:
            self._note(host, f"its lookup failed: {error.strerror or error}")
            raise
        if found and found.service and wants_address:
            found.ports = tuple({*found.ports, *await found.service.ports()})
            self._adjust(found)
        if not found or not (found.ports or found.service):
            self._note(host, "its address is private" if found else NO_SUCH_NAME)
        return found.local if found else None

    async def _discover(self, host: str) -> _Destination | None:
        if host in self.services:
            return self._register(host, [], ())
        if host in self._sites:
            return self._register(host, [], (80, 443))
        try:
            addresses = await upstream.lookup(host)
        except socket.gaierror as error:
            if "." in host and upstream.proxy_for(host, 443):
                return self._register(host, [], self.policy.open_ports)
            if error.errno == socket.EAI_AGAIN:
                raise
            return None
        admitted = [address for address in addresses if self.policy.admits(host, address)]
        if admitted:
            return self._register(host, admitted, self.policy.open_ports)
        if "." not in host or not fake_ip.any_fake(addresses) or await fake_ip.dns_is_genuine():
            self.refused.add(host)
        elif upstream.proxy_for(host, 443):
            # The address says nothing of the host, so only the proxy can resolve this name.
            return self._register(host, [], self.policy.open_ports)
        else:
            self.trouble = f"the agent could not reach {host}: {fake_ip.CAUSE}. {fake_ip.FIX}"
        return self._register(host, [], ())

    def _register(self, host: str, addresses: list[str], ports: tuple[int, ...]) -> _Destination:
        if host not in self._by_host:
            if len(self._by_host) >= _MOST_NAMES:
                raise OSError("too many names")
            local = str(_OWN_ADDRESS + len(self._by_host) + 1)
            self._by_host[host] = self._by_address[local] = _Destination(
                host, local, addresses, ports, self.services.get(host)
            )
            self._adjust(self._by_host[host])
        return self._by_host[host]

    async def _carry(
        self, address: str, port: int, client: socket.socket, reset: Callable[[], None]
    ) -> None:
        near = await asyncio.open_connection(sock=client)
        with closing(near[1]):
            # Checked here too, so that nothing rests on the relay inside.
            to = self._by_address.get(address)
            is_open = to and port in to.listening and self._is_known(to.host)
            if not to or not is_open or len(self._connections) >= _MOST_AT_ONCE:
                reset()
                return
            note = partial(self._note, to.host)
            connection = Connection(to.at(port), self.active_faults, reset, note)
            self._connections.add(connection)
            try:
                await connection.carry(near, lambda: self._dial(to, port, connection.cut))
            finally:
                self._connections.discard(connection)

    async def _dial(self, to: _Destination, port: int, cut: Callable[[], None]) -> upstream.Streams:
        if to.service:
            ours, theirs = [await asyncio.open_connection(sock=one) for one in socket.socketpair()]
            self._start(to.service.serve(theirs, port, self.active_faults, cut))
            return ours
        if to.host in self._sites:
            from pytest_agentbench.network import recorded

            return await recorded.dial(to.host, self._sites[to.host], port)
        if port == 80 and (proxy := upstream.proxy_for(to.host, port)):
            from pytest_agentbench.network import plain_proxy

            return await plain_proxy.dial(to.host, proxy.geturl())
        return await upstream.connect(to.host, to.addresses, port)
