"""A machine whose DNS answers from 198.18.0.0/15. Nothing connects to such an address."""

from pytest_agentbench.network import upstream
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from tests.network.test_egress import proxy
from tests.support.sandboxes import opened, web_server

RESOLVER = """
    from pytest_agentbench.network import upstream

    async def lookup(host):
        return {answer}

    async def connect(host, addresses, port):
        raise AssertionError("the policy admitted " + host)

    upstream.lookup, upstream.connect = lookup, connect
"""
FETCHES = "curl -sS http://site.example/ >/outputs/a.txt"


def all_fake(monkeypatch):
    async def lookup(host):
        return ["198.19.0.7", "fdfe:dcba:9876::7"]

    monkeypatch.setattr(upstream, "lookup", lookup)


def test_a_trial_that_lacked_the_internet_is_an_error_that_names_the_fix(project):
    project.write("conftest.py", RESOLVER.format(answer=["198.18.0.7"]))
    project.task("fetches", FETCHES)
    project.task("needs_none")
    project.task("offline", FETCHES, settings={"environment": {"allow_internet": False}})
    run = project.run("--agent=oracle", "--bench-faults=off").expect(errors=1, passed=1, failed=1)
    assert (run.trials["fetches"]["status"], run.trials["fetches"]["final"]) == ("error", None)
    assert "could not reach site.example: this machine's DNS answers from 198.18" in run.output
    assert 'allow_hosts = ["198.18.0.0/15"]' in run.output


def test_one_name_in_the_range_does_not_buy_the_agent_an_error(project):
    answer = "['198.18.0.7' if host == 'site.example' else '11.1.2.3']"
    project.write("conftest.py", RESOLVER.format(answer=answer))
    project.task("one", FETCHES)
    run = project.run("--agent=oracle", "--bench-faults=off").expect(failed=1)
    assert "refused private hosts (site.example)" in run.trial["notes"][0]


def test_names_go_to_the_hosts_proxy(bubblewrap, monkeypatch):
    all_fake(monkeypatch)
    with proxy() as server:
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{server.server_address[1]}")
        with opened(bubblewrap, router := NetworkRouter(Policy(True))) as box:
            assert box.run("curl -sS http://site.example:443/").stdout == "proxied"
            assert box.run("curl -sS http://intranet:443/").exit_code == 7
    assert server.heads[0][0] == "CONNECT site.example:443 HTTP/1.1"
    assert router.trouble is None


def test_allow_hosts_admits_the_range(bubblewrap, monkeypatch):
    all_fake(monkeypatch)
    dialled, connect = [], upstream.connect

    def connect_to_our_server(host, addresses, port):
        dialled.extend(addresses)
        return connect(host, ["127.0.0.1"], port)

    monkeypatch.setattr(upstream, "connect", connect_to_our_server)
    with web_server() as server:
        router = NetworkRouter(Policy(True, ("198.18.0.0/15",), (server.port,)))
        with opened(bubblewrap, router) as box:
            assert box.run(f"curl -sS site.example:{server.port}").stdout == "hello"
    assert (dialled, router.trouble) == (["198.19.0.7"], None)
