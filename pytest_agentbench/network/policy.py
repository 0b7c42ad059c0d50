"""Where a sandbox may connect. Its connections leave from the host, so the host needs guarding."""

from __future__ import annotations

import fnmatch
import ipaddress
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address

from pytest_agentbench.core.containers import Access

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


@dataclass(frozen=True)
class Policy:
    """``allow_hosts`` holds names, patterns such as *.corp.example, addresses and ranges.

    ``allow_private`` is for installing agents, which is the user's own doing and often goes to a
    company mirror. It admits neither the host itself nor link-local addresses. ``only`` is a task's
    own list of hosts.
    """

    internet: bool
    allow_hosts: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    allow_private: bool = False
    only: Access = field(default_factory=Access)

    def reaches(self, host: str) -> bool:
        return self.internet and self.only.allows(host)

    @property
    def open_ports(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys((80, 443, *self.ports)))

    def admits(self, host: str, address: str) -> bool:
        if not self.internet:
            return False
        ip = _unwrapped(ipaddress.ip_address(address.partition("%")[0]))
        if any(_names(entry, host, ip) for entry in self.allow_hosts):
            return True
        if ip.is_loopback or ip.is_link_local or ip.is_unspecified or ip.is_multicast:
            return False
        return (ip.is_global or self.allow_private) and not _is_own(ip)


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip


def _names(entry: str, host: str, ip: IPv4Address | IPv6Address) -> bool:
    with suppress(ValueError):
        return ip in ipaddress.ip_network(entry, strict=False)
    return fnmatch.fnmatchcase(host.lower(), entry.lower())


def _is_own(ip: IPv4Address | IPv6Address) -> bool:
    family = socket.AF_INET if ip.version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.bind((str(ip), 0))
        return True
    return False
