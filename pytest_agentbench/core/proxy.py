"""The host's proxy variables."""

from __future__ import annotations

import urllib.request


def host_proxy(address: str, *schemes: str) -> str | None:
    """The URL in the first SCHEME_PROXY that is set, unless NO_PROXY names the address."""
    proxies = urllib.request.getproxies()
    url = next(filter(None, map(proxies.get, schemes)), None)
    if not url or urllib.request.proxy_bypass(address):
        return None
    return url if "://" in url else f"http://{url}"
