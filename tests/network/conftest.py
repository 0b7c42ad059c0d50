import socket

import pytest

from pytest_agentbench.network import upstream


@pytest.fixture(autouse=True)
def zone(monkeypatch):
    """The host's resolver knows the names *.loop.example, all on loopback, and asks nobody."""

    async def lookup(host):
        if not host.endswith(".loop.example"):
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return ["127.0.0.1"]

    monkeypatch.setattr(upstream, "lookup", lookup)
    for name in ("http_proxy", "https_proxy", "no_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
