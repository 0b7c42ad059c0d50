"""Services and the set-up script."""

import json
import subprocess
import sys
import uuid

from tests.support.own_agents import check, said
from tests.support.projects import EXISTS
from tests.support.sandboxes import eventually, running

COUNTER = """
    import http.server, os, signal, sqlite3, sys

    database = sqlite3.connect("/state/hits.db", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE hits (path, body)")

    def save(*_):
        open("/state/saved", "w").write(os.environ["GREETING"])
        os._exit(0)

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            if self.path == "/die":
                print("the last words", flush=True)
                os._exit(3)
            database.execute("INSERT INTO hits VALUES (?, ?)", (self.path, body[:20]))
            reply = str(database.execute("SELECT count(*) FROM hits").fetchone()[0]).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    signal.signal(signal.SIGTERM, save)
    http.server.HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
GREETER = """
    import socket, urllib.request

    server = socket.create_server(("", 7))
    while True:
        with server.accept()[0] as client:
            if os.environ.get("FIRST"):
                client.sendall(b"hello ")
            said = client.recv(100)
            client.sendall(said + urllib.request.urlopen("http://shop:8000/relayed", b"").read())
""".replace("import socket", "import os, socket")
CLIENT = """
    import http.client, socket, sys, time

    shop = http.client.HTTPConnection("shop", 8000)

    def post(path, body="", **headers):
        try:
            shop.request("POST", path, body, headers)
            reply = shop.getresponse()
            return reply.status, reply.getheader("Retry-After"), reply.read().decode()
        except OSError as error:
            shop.close()
            return type(error).__name__
"""
SHOP = {"files": "shop", "command": "python3 shop.py", "port": 8000, "env": {"GREETING": 7}}


def shop_task(project, client, checks=(EXISTS,), name="one", services=None, files=None):
    files = {
        "shop/shop.py": COUNTER,
        "shop/greeter.py": GREETER,
        "solution/client.py": CLIENT + client,
        **(files or {}),
    }
    settings = {"services": {"shop": SHOP, **(services or {})}}
    solve = "python3 /solution/client.py && touch /outputs/a.txt"
    return project.task(name, solve, checks, settings, files)


def hits(*rows):
    query = "SELECT path, body FROM hits ORDER BY rowid"
    return check("hits", "sqlite_query", file="run_services/shop/hits.db", query=query, rows=rows)


def requests(run):
    lines = run.file("services/shop/http_requests.jsonl").read_text().splitlines()
    return [(one["path"], one["status"], one["fault"]) for one in map(json.loads, lines)]


def test_http_and_tcp_reach_services_that_keep_their_files_to_themselves(project, backend):
    client = """
    import subprocess
    assert post("/a", "first") == (200, None, "1")
    assert post("/big", "x" * 3_000_000, Expect="100-continue") == (200, None, "2")
    for host, wanted in (("quiet", b"PING3"), ("talker", b"hello PING4")):
        with socket.create_connection((host, 7)) as tcp:
            heard = tcp.recv(6) if host == "talker" else b""
            tcp.sendall(b"PING")
            assert heard + tcp.makefile("rb").read() == wanted
    search = "find /workspace /state /service /home /tmp -name 'shop.py' -o -name '*.db'"
    assert not subprocess.run(search, shell=True, capture_output=True).stdout
    """
    greeter = {"files": "shop", "command": "python3 greeter.py", "port": 7}
    services = {"quiet": greeter, "talker": greeter | {"env": {"FIRST": "yes"}}}
    rows = hits(["/a", "first"], ["/big", "x" * 20], ["/relayed", ""], ["/relayed", ""])
    saved = check("saved", "contain", file="run_services/shop/saved", keywords=[7])
    shop_task(project, client, [EXISTS, rows, saved], services=services)
    run = project.run("--agent=oracle", "--bench-internet=off", sandbox=backend.name)
    # The paper's faults are on, and do not name a service.
    assert run.expect(passed=1).trial["faults"]["met"] == []
    assert requests(run) == [(path, 200, None) for path in ("/a", "/big", "/relayed", "/relayed")]
    project.run(f"--bench-regrade={run.path}").expect(passed=1)


def test_faults_that_name_a_service(project):
    once = {"service": "shop", "max_injections": 1}
    faults = {
        "startup_faults": [{"kind": "dns_fail", "service": "other", "duration_seconds": 600}],
        "http_faults": [
            {**once, "kind": "http_429", "path": "/a", "retry_after": 7},
            {**once, "kind": "http_503", "path": "/a", "method": "post"},
            {**once, "kind": "http_503", "method": "GET"},
            {**once, "kind": "lost_reply", "body_contains": "book"},
            {**once, "kind": "slow_reply", "path": "/slow*", "delay_ms": 600_000},
        ],
    }
    client = """
    assert [post("/a?x=1")[:2] for _ in range(3)] == [(429, "7"), (503, "1"), (200, None)]
    assert post("/b", "book") == "ConnectionResetError"
    assert post("/b", "book") == (200, None, "3")
    shop.timeout = 0.5
    assert post("/slowly") == "TimeoutError"
    try:
        sys.exit(socket.gethostbyname("other"))
    except socket.gaierror:
        pass
    """
    rows = hits(["/a?x=1", ""], ["/b", "book"], ["/b", "book"], ["/slowly", ""])
    shop_task(
        project,
        client,
        [EXISTS, rows],
        services={"other": SHOP},
        files={"network_faults.yaml": faults},
    )
    run = project.run("--agent=oracle").expect(passed=1)
    assert [fault for _, _, fault in requests(run)] == [None, "lost_reply", None, "slow_reply"]
    assert {one["kind"]: one["recovered"] for one in run.trial["faults"]["met"]} == {
        "http_429": True,
        "http_503": True,
        "lost_reply": True,
        "slow_reply": False,
        "dns_fail": False,
    }
    calm = project.run("--agent=oracle", "--bench-faults=off")
    assert requests(calm) == [("/a?x=1", 200, None)] * 3


def test_a_service_or_a_set_up_that_fails_is_an_error_with_its_log(project):
    shop_task(project, "    post('/die'); time.sleep(600)", name="dies")
    shop_task(project, "    post('/die')", name="dies-last")
    for name, command in (("exits", "echo no start; exit 2"), ("silent", "echo waits; sleep 600")):
        service = {
            "command": command,
            "port": 80,
            "start_timeout_sec": 0.5 + 60 * (name == "exits"),
        }
        project.task(name, settings={"services": {"shop": service}})
    project.task(
        "image", settings={"services": {"shop": SHOP | {"files": "solution", "image": "x"}}}
    )
    files = {"setup.sh": "echo broken\nfalse\necho not reached"}
    project.task("setup", settings={"environment": {"setup": "setup.sh"}}, files=files)
    trials = project.run("--agent=oracle").expect(errors=6).trials
    wanted = {
        "dies": ("service shop died during the trial", "status 3", "the last words"),
        "dies-last": ("service shop died during the trial", "the last words"),
        "exits": ("service shop did not start", "status 2", "log:\nno start"),
        "silent": ("did not listen on port 80 within 0.5 s", "log:\nwaits"),
        "image": ("service shop: the image x needs Docker",),
        "setup": ("setup.sh exited with status 1:\nbroken",),
    }
    for name, parts in wanted.items():
        assert all(part in trials[name]["reason"] for part in parts), trials[name]["reason"]
        assert trials[name]["partial"] is None


def test_parallel_trials_share_no_state(project):
    client = "    post('/a'); time.sleep(0.3); post('/b')"
    shop_task(project, client, [hits(["/a", ""], ["/b", ""])])
    project.run("--agent=oracle", "--bench-repeats=8", "-n4").expect(passed=8)


def test_a_service_has_its_install(project):
    service = {
        "files": "shop",
        "install": "pip install six && echo made >made.txt",
        "command": "python3 -c 'import six' && cp made.txt /state && python3 -m http.server $PORT",
        "port": 80,
    }
    made = check("made", "file_exist", file="run_services/shop/made.txt")
    solve = (
        """python3 -c 'import urllib.request as u; print(u.urlopen("http://shop/page").read())'"""
    )
    settings = {"services": {"shop": service}}
    project.task("one", solve, [made, said("served")], settings, {"shop/page": "served"})
    project.run("--agent=oracle", "--bench-internet=off").expect(passed=1)


def test_set_up_runs_before_the_faults_and_outside_the_time_limit(project):
    files = {
        "prepare.py": b"#!/usr/bin/env python3\r\n"
        b"import time, urllib.request\r\ntime.sleep(2.1)\r\n"
        b"urllib.request.urlretrieve('http://a.example.com/', 'page')\r\n",
        "web/a.example.com/index.html": "fetched",
        "network_faults.yaml": {"startup_faults": [{"kind": "dns_fail", "duration_seconds": 600}]},
    }
    settings = {"environment": {"setup": "prepare.py"}, "agent": {"timeout_sec": 2}}
    project.task("one", "cat page; ! grep -rs urlretrieve /tmp", [said("fetched")], settings, files)
    assert project.run("--agent=oracle").expect(passed=1).trial["status"] == "finished"


def test_a_kill_leaves_no_service_running(project, backend, own_cache):
    marker = f"service-{uuid.uuid4().hex}"
    serve = f"(exec -a {marker} sleep 600) & python3 -m http.server 8000"
    settings = {"services": {"shop": {"command": serve, "port": 8000}}}
    project.task("one", f"exec -a agent-{marker} sleep 600", settings=settings)
    _, arguments = project.arguments("--agent=oracle", sandbox=backend.name)
    with subprocess.Popen([sys.executable, "-m", "pytest", *arguments]) as process:
        try:
            eventually(lambda: running(marker) and running(f"agent-{marker}"))
        finally:
            process.kill()
    eventually(lambda: not running(marker) and not running(f"agent-{marker}"))


def test_a_port_can_be_served_while_another_hosts_same_port_is_in_use(project, backend):
    serve = "echo {0} >name; {1} python3 -m http.server 8000"
    ask = "curl -fsS --retry 9 --retry-connrefused --retry-delay 1 http://{}:8000/name"
    services = {
        "first": {"command": serve.format("one", ""), "port": 8000},
        "second": {"command": serve.format("two", f"{ask.format('first')} >>name;"), "port": 8000},
    }
    asks = ";".join(map(ask.format, ("second", "127.0.0.1", "first")))
    solve = f"{ask.format('first')}; {serve.format('mine', '')} & {asks}"
    project.task("one", solve, [said("one two one mine one")], {"services": services})
    project.run("--agent=oracle", sandbox=backend.name).expect(passed=1)
