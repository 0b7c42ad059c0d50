"""The host's proxy and certificate settings, read alike for the gateway and the judge."""

from __future__ import annotations

import functools
import ipaddress
import os
import ssl
from urllib.parse import urlsplit

from pytest_agentbench.core.errors import ModelError
from pytest_agentbench.core.proxy import host_proxy

_BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if _is_loopback(parts.hostname or ""):
        return None
    proxy = host_proxy(parts.netloc, parts.scheme, "all")
    if proxy and not proxy.lower().startswith(("http://", "https://")):
        raise ModelError(
            f"the proxy for {parts.hostname} is not an HTTP proxy. "
            f"Set {parts.scheme.upper()}_PROXY to one, or add the host to NO_PROXY."
        )
    return proxy


def tls_context() -> ssl.SSLContext:
    bundles = tuple((name, os.environ[name]) for name in _BUNDLE_VARIABLES if os.environ.get(name))
    return _tls_context(bundles)


@functools.cache
def _tls_context(bundles: tuple[tuple[str, str], ...]) -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()
    for source, path in bundles or (("certifi", certifi.where()),):
        try:
            context.load_verify_locations(path)
        except OSError as error:
            raise ModelError(f"{source} names {path}, which is no CA bundle: {error}") from None
    return context


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
