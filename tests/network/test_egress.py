import base64
import hashlib
import random
import socketserver
import threading
from contextlib import contextmanager

from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from tests.support.projects import write
from tests.support.sandboxes import opened, web_server


def test_an_allowed_host_is_reached_and_the_host_itself_is_not(backend):
    body = random.Random(3).randbytes(8 << 20)
    with web_server(body) as server:
        router = NetworkRouter(Policy(True, ("ok.loop.example",), (server.port,)))
        with opened(backend, router) as box:
            fetched = box.run(f"curl -sS ok.loop.example:{server.port}/a | sha256sum")
            assert fetched.stdout.split()[0] == hashlib.sha256(body).hexdigest()
            assert box.run(f"curl other.loop.example:{server.port}/b").exit_code == 7
            assert box.run(f"curl 127.0.0.1:{server.port}/c").exit_code == 7
            assert box.run("curl unknown.example").exit_code == 6
    assert server.paths == ["/a"]
    assert router.refused == {"other.loop.example"}


def test_with_the_internet_off_no_name_resolves(backend):
    with opened(backend, NetworkRouter(Policy(False, ("*",)))) as box:
        assert box.run("curl ok.loop.example").exit_code == 6


def test_a_dead_upstream_is_a_reset_and_not_an_empty_answer(bubblewrap):
    with web_server() as server:
        pass
    with opened(bubblewrap, NetworkRouter(Policy(True, ("*",), (server.port,)))) as box:
        # The reset can reach curl while it connects, sends or receives.
        assert box.run(f"curl ok.loop.example:{server.port}").exit_code in (7, 55, 56)


@contextmanager
def proxy():
    class Handler(socketserver.StreamRequestHandler):
        def head(self):
            return [line.decode().strip() for line in iter(self.rfile.readline, b"\r\n")]

        def handle(self):
            self.server.heads.append(head := self.head())
            if head[0].startswith("CONNECT"):
                self.wfile.write(b"HTTP/1.1 200 Established\r\n\r\n")
                self.head()
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nproxied")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.heads = []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_hosts_proxy_is_used_and_stays_hidden(backend, monkeypatch):
    with proxy() as server:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{server.server_address[1]}")
        with opened(backend, NetworkRouter(Policy(True))) as box:
            assert box.run("curl -sS http://far.example:443/").stdout == "proxied"
            assert box.run("curl -sS -H 'Host: x' 'http://far.example/a?b=%20'").stdout == "proxied"
            assert box.run("curl inner.loop.example").exit_code == 7
            assert "proxy" not in box.run("env").stdout.lower()
    tunnel, plain = server.heads
    assert tunnel[0] == "CONNECT far.example:443 HTTP/1.1"
    assert plain[0] == "GET http://far.example/a?b=%20 HTTP/1.1"
    account = f"Proxy-Authorization: Basic {base64.b64encode(b'me:p@ss').decode()}"
    assert account in tunnel
    assert account in plain


def test_recorded_pages_are_served_offline_under_their_own_names(backend, tmp_path):
    pages = {
        "index.html": "home",
        "a.html": "a",
        "d/index.html": "d",
        "价格.json": "{}",
        "s?q=1": "one",
    }
    for name, text in pages.items():
        write(tmp_path / "web/News.example.com" / name, text)
    write(tmp_path / "secret", "gold")
    with opened(backend, NetworkRouter(Policy(False), tmp_path / "web")) as box:

        def get(path, scheme="https"):
            form = " %{http_code} %{content_type}"
            url = f"{scheme}://news.example.com{path}"
            return box.run(["curl", "-sSL", "--path-as-is", "-w", form, url]).stdout

        assert get("/") == get("/", "http") == "home 200 text/html; charset=utf-8"
        assert get("/%E4%BB%B7%E6%A0%BC.json") == "{} 200 application/json"
        found = [get(path).split()[0] for path in ("/a", "/a.html?utm=1", "/d", "/s?q=1")]
        assert found == ["a", "a", "d", "one"]
        for path in (
            "/none",
            "/s?q=2",
            "/../../secret",
            "/%2e%2e/%2e%2e/secret",
            f"/{tmp_path}/secret",
        ):
            assert " 404 " in get(path)
