"""Proxies such as Clash and Surge, which answer DNS with made-up addresses of their own."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from contextlib import suppress

from pytest_agentbench.network import upstream

RANGE = "198.18.0.0/15"
PUBLIC_NAME = "example.com"
CAUSE = (
    f'this machine\'s DNS answers from {RANGE}, as a "fake IP" proxy such as Clash or Surge does'
)
FIX = (
    f'Set HTTPS_PROXY to that proxy, or put allow_hosts = ["{RANGE}"] under [network] in '
    "agentbench.toml."
)


def any_fake(addresses: Iterable[str]) -> bool:
    return any(ipaddress.ip_address(one) in ipaddress.ip_network(RANGE) for one in addresses)


async def public_addresses() -> list[str]:
    """What the host's DNS says of a name that is known to be public, if anything."""
    with suppress(OSError):
        return await upstream.lookup(PUBLIC_NAME)
    return []


async def dns_is_genuine() -> bool:
    """If so, a name with an address in the range is its owner's doing, and not the machine's."""
    addresses = await public_addresses()
    return bool(addresses) and not any_fake(addresses)
