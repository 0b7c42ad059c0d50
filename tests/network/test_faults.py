"""Each fault, as ordinary clients see it."""

from contextlib import closing, contextmanager

import pytest

from pytest_agentbench import NetworkFault, NetworkFaults
from pytest_agentbench.agents.runtimes import node
from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.network import NetworkFaultInjector
from pytest_agentbench.core.protocols import SandboxSpec
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox.bundles import Bundler
from tests.support.projects import write
from tests.support.sandboxes import eventually, opened, web_server

URL = "https://news.example.com/"
PYTHON = f"import urllib.request as u; print(u.urlopen('{URL}', timeout=SECONDS).read().decode())"
NODE = (
    f"fetch('{URL}', {{signal: AbortSignal.timeout(SECONDS * 1000)}}).then(r => r.text())"
    ".then(console.log, e => { console.error(e.cause?.code ?? e.name); process.exit(1) })"
)
CLIENTS = [["curl", "-sS", "-m", "SECONDS", URL], ["python3", "-c", PYTHON], ["node", "-e", NODE]]


def equipped(backend):
    spec = Bundler(backend, lambda: NetworkRouter(Policy(False)), print).equip(
        SandboxSpec(None), [node()]
    )
    return {"mounts": spec.mounts, "path": spec.path}


@contextmanager
def injector(router, tmp_path, *faults):
    with closing(EventLog(tmp_path / "log")) as log:
        running = NetworkFaultInjector(router, NetworkFaults(startup=faults), 1, log)
        try:
            yield
        finally:
            running.close()


def attempts(box, seconds):
    return [box.run([word.replace("SECONDS", str(seconds)) for word in one]) for one in CLIENTS]


@pytest.mark.parametrize(
    ("fault", "seconds", "errors"),
    [
        (NetworkFault("dns_fail", 600), 30, ["(6)", "Temporary failure in name", "EAI_AGAIN"]),
        (NetworkFault("block_ip", 600), 30, ["(7)", "Connection refused", "ECONNREFUSED"]),
        (
            NetworkFault("latency_loss", 600, delay_ms=900),
            0.5,
            ["(28)", "timed out", "TimeoutError"],
        ),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_clients_see_the_real_error_and_then_succeed(backend, tmp_path, fault, seconds, errors):
    write(tmp_path / "web/news.example.com/index.html", "news")
    router = NetworkRouter(Policy(False), tmp_path / "web")
    with opened(backend, router, **equipped(backend)) as box:
        with injector(router, tmp_path, fault):
            for done, error in zip(attempts(box, seconds), errors, strict=True):
                assert done.exit_code != 0
                assert error in done.stderr
        (met,) = router.active_faults.met()
        assert (met["kind"], met["target"]) == (fault.kind, "news.example.com")
        assert met["count"] >= 3
        assert not met["recovered"]
        assert [done.stdout.strip() for done in attempts(box, 60)] == ["news"] * 3
        assert router.active_faults.met()[0]["recovered"]


def test_a_block_takes_only_its_own_host_address_and_ports(bubblewrap, tmp_path):
    for host in "ab":
        write(tmp_path / f"web/{host}.example.com/index.html", host)
    with web_server() as server:
        router = NetworkRouter(Policy(True, ("*",), (server.port,)), tmp_path / "web")
        urls = [
            "a.example.com",
            "https://a.example.com",
            "b.example.com",
            f"c.loop.example:{server.port}",
        ]
        with opened(bubblewrap, router) as box:
            for scope, expected in [
                ({"host": "a.example.com", "ports": (443,)}, [0, 7, 0, 0]),
                ({"host": "*.example.com"}, [7, 7, 7, 0]),
                ({"ip": "127.0.0.1"}, [0, 0, 0, 7]),
            ]:
                with injector(router, tmp_path, NetworkFault("block_ip", 600, **scope)):
                    assert [box.run(["curl", url]).exit_code for url in urls] == expected


def test_a_block_cuts_a_connection_that_is_already_open(bubblewrap, tmp_path):
    write(tmp_path / "web/news.example.com/index.html", "news")
    router = NetworkRouter(Policy(False), tmp_path / "web")
    with opened(bubblewrap, router) as box:
        box.run("exec 3<>/dev/tcp/news.example.com/80; cat <&3 2>/tmp/error &")
        eventually(lambda: router._connections)
        with injector(router, tmp_path, NetworkFault("block_ip", 600)):
            eventually(lambda: "reset by peer" in box.run("cat /tmp/error").stdout)


def test_root_inside_cannot_end_a_block(docker, tmp_path):
    write(tmp_path / "web/news.example.com/index.html", "news")
    router = NetworkRouter(Policy(False), tmp_path / "web")
    with (
        opened(docker, router, sudo=True) as box,
        injector(router, tmp_path, NetworkFault("block_ip", 600)),
    ):
        for command in ("ip link set lo down", "ip route add default dev lo", "iptables -F"):
            assert box.run(f"sudo {command}").exit_code != 0
        assert box.run("sudo sh -c ': >/proc/1/fd/1'").exit_code != 0
        assert box.run(f"sudo kill -9 1; sudo curl {URL}").exit_code == 7
