import http.client
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from pytest_agentbench.testing import ScriptedModel
from tests.support import react
from tests.support.projects import AGENTBENCH, write
from tests.support.stored_runs import failing, store_run

SLOW = {"timeout": 90_000}


@pytest.fixture
def viewer(project):
    project.write("agentbench.toml", "")
    with subprocess.Popen([AGENTBENCH, "view"], stdout=subprocess.PIPE, text=True) as process:
        process.address = re.search(r"http://\S+", process.stdout.readline())[0]
        yield process
        process.send_signal(signal.SIGTERM)


def get(viewer, path, **headers):
    with closing(http.client.HTTPConnection(urlsplit(viewer.address).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_it_follows_the_trials_of_a_run_under_xdist(project, viewer, tab):
    seen = threading.Event()

    def script(request):
        if not request.turn:
            return react.bash("sort </dev/null; echo first step")
        seen.wait(120)
        return react.SOLVES[request.turn - 1]

    faults = {"tools": {"sort": {"faults": [{"kind": "BUSY", "max_injections": 1}]}}}
    for name in ("one", "two"):
        project.task(name, files={"tool_faults.yaml": faults})
    store_run(project.root / ".agentbench/runs/older", failing())
    with ScriptedModel(script) as model:
        react.configure(project, model)
        options = "--agent=react", "--model=m", "--bench-sandbox=bubblewrap", "-n2"
        with subprocess.Popen([sys.executable, "-m", "pytest", "-q", *options]) as run:
            try:
                tab.goto(viewer.address)
                expect(tab.locator("#runs tbody tr").first).to_contain_text("running", **SLOW)
                tab.locator("#runs a").first.click()
                entries = tab.locator("#running .entry", has_text="BUSY on sort")
                expect(entries).to_have_count(2, **SLOW)
                expect(entries.first).to_contain_text(f"1,000 tokens · ${react.CALL_COST:.4f}")
                tab.get_by_role("link", name="one").click()
                expect(tab.locator("#trial .steps")).to_contain_text("BUSY on sortbash sort")
            finally:
                seen.set()
            expect(tab.locator("#trial #files")).to_contain_text("outputs/a.txt", **SLOW)
    assert run.returncode == 0
    tab.keyboard.press("Escape")
    expect(tab.locator("#verdict")).to_contain_text("2 of 2 scored trials passed", **SLOW)


def test_it_serves_only_runs_and_only_to_this_machine(project, viewer):
    run = store_run(project.root / "runs/a", failing())
    write(project.root / "secret.txt", "secret")
    (run / "trials/t/link.txt").symlink_to(project.root / "secret.txt")
    assert get(viewer, "/runs/a/files/trials/t/instruction.md")[0] == 200
    outside = (
        "trials/t/link.txt",
        "trials/../../../secret.txt",
        "trials%2F..%2F..%2F..%2Fsecret.txt",
        "trials/%00",
    )
    assert {get(viewer, f"/runs/a/files/{one}")[0] for one in outside} == {404}
    assert get(viewer, "/runs/../files/secret.txt")[0] == 404
    assert [get(viewer, "/runs", Host=one)[0] for one in ("localhost:1", "a.example")] == [200, 403]
    sockets = psutil.Process(viewer.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


def test_what_an_agent_wrote_does_not_run_with_the_viewers_origin(project, viewer, tab):
    script = "<script>document.title = 'ran'</script>"
    pages = {
        "a.html": f"<p>Hi</p>{script}",
        "a.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>',
    }
    run = store_run(project.root / "runs/a", failing())
    for name, text in pages.items():
        write(run / "trials/t/outputs" / name, text)
        tab.goto(f"{viewer.address}runs/a/files/trials/t/outputs/{name}")
        assert (tab.title(), tab.evaluate("origin")) == ("", "null")
