"""The faults in force on one sandbox's network, and which of them the agent met."""

from __future__ import annotations

import asyncio
import fnmatch
import ipaddress
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_agentbench.core.seeds import derive
from pytest_agentbench.tasks.network_faults import HttpFault, NetworkFault

_FIRST_RESEND_SECONDS = 0.2  # Linux's least retransmission time-out, which doubles on each loss.
_LONGEST_RESEND_SECONDS = 3.0


@dataclass(frozen=True)
class Target:
    host: str
    addresses: Sequence[str] = ()
    port: int | None = None
    is_service: bool = False

    def is_under(self, fault: NetworkFault) -> bool:
        if fault.ports and self.port is not None and self.port not in fault.ports:
            return False
        if fault.host and fnmatch.fnmatchcase(self.host, ascii_host(fault.host)):
            return True
        if fault.ip:
            blocked = ipaddress.ip_network(fault.ip, strict=False)
            return any(ipaddress.ip_address(one) in blocked for one in self.addresses)
        return not fault.host and not self.is_service


def ascii_host(name: str) -> str:
    """A host name as it travels in DNS."""
    name = name.lower().rstrip(".")
    return name if name.isascii() else name.encode("idna").decode()


class ActiveFaults:
    """Used on the background loop only."""

    def __init__(self) -> None:
        self.active: list[NetworkFault] = []
        self.http: Sequence[HttpFault] = ()
        self.seed = 0
        self.on_event: Callable[..., None] = lambda **_: None
        self.on_lookup: Callable[[Target], None] = lambda _: None
        self._met: Counter[tuple[str, str]] = Counter()
        self._unrecovered: set[tuple[str, str]] = set()
        self._injected: Counter[int] = Counter()
        self._uses: Counter[tuple[str, str]] = Counter()

    def over(self, kind: str, target: Target) -> NetworkFault | None:
        return next((one for one in self.active if one.kind == kind and target.is_under(one)), None)

    def draw_http(self, service: str, method: str, path: str, body: bytes) -> HttpFault | None:
        """The fault that strikes this request, if any does."""
        for number, fault in enumerate(self.http):
            fits = (
                fault.service == service
                and (fault.method or method).upper() == method
                and fnmatch.fnmatchcase(path.partition("?")[0], fault.path)
                and fault.body_contains.encode() in body
                and self._injected[number] != fault.max_injections
            )
            if fits and self.chance(service, f"http {number}").random() < fault.probability:
                self._injected[number] += 1
                self.meet(fault.kind, service)
                return fault
        return None

    def meet(self, kind: str, host: str) -> None:
        self._met[kind, host] += 1
        self._unrecovered.add((kind, host))
        self.on_event(event="met", kind=kind, host=host)

    def answered(self, host: str) -> None:
        for kind in sorted(kind for kind, name in self._unrecovered if name == host):
            self._unrecovered.remove((kind, host))
            self.on_event(event="recovered", kind=kind, host=host)

    def met(self) -> list[dict[str, Any]]:
        return [
            {
                "layer": "network",
                "kind": kind,
                "target": host,
                "count": count,
                "recovered": (kind, host) not in self._unrecovered,
            }
            for (kind, host), count in self._met.items()
        ]

    def chance(self, host: str, use: str) -> random.Random:
        """Each use of a host has its own stream, so traffic elsewhere does not shift its draws."""
        self._uses[host, use] += 1
        return random.Random(derive(self.seed, host, use, self._uses[host, use]))

    async def round_trip(self, target: Target, chance: random.Random, *, first: bool) -> bool:
        """Wait out the latency and any resends. Return whether there was a fault to wait for."""
        fault = self.over("latency_loss", target)
        if not fault:
            return False
        if first:
            self.meet(fault.kind, target.host)
        await asyncio.sleep(fault.delay_ms / 1000)
        resend = _FIRST_RESEND_SECONDS + fault.delay_ms / 1000
        while fault in self.active and chance.random() * 100 < fault.loss_percent:
            await asyncio.sleep(min(resend, _LONGEST_RESEND_SECONDS))
            resend *= 2
        return True
