import pytest

from pytest_agentbench.network import policy
from pytest_agentbench.network.policy import Policy

HOST_ONLY = ["127.0.0.1", "127.8.8.8", "0.0.0.0", "169.254.7.7", "224.0.0.1", "::1", "fe80::1%lo"]
HOST_ONLY += ["::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
PRIVATE = ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "198.18.0.1", "fd00::1"]


@pytest.mark.parametrize("address", HOST_ONLY + PRIVATE)
def test_private_addresses_are_refused(address):
    assert not Policy(True).admits("site.example", address)
    assert Policy(True, allow_private=True).admits("site.example", address) == (address in PRIVATE)


def test_public_addresses_are_admitted_unless_they_are_the_hosts_own(monkeypatch):
    assert Policy(True).admits("site.example", "11.1.2.3")
    assert not Policy(False, ("*",)).admits("site.example", "11.1.2.3")
    monkeypatch.setattr(policy, "_is_own", lambda _: True)
    assert not Policy(True).admits("site.example", "11.1.2.3")


@pytest.mark.parametrize(
    "entry", ["Mirror.corp.example", "*.corp.example", "10.1.0.0/16", "10.1.2.3"]
)
def test_allow_hosts_admits_by_name_pattern_or_range(entry):
    assert Policy(True, (entry,)).admits("mirror.corp.example", "10.1.2.3")
    assert not Policy(True, (entry,)).admits("mirror.corp.example.net", "10.2.2.3")
