import os
import re

import pytest

from pytest_agentbench.cli import main
from pytest_agentbench.network import upstream
from pytest_agentbench.testing import ScriptedModel
from tests.support.react import configure

# Like the profile bwrap-userns-restrict, it starts programs and grants them nothing.
RESTRICTED_BWRAP = """\
    #!/bin/bash
    words=()
    while (($#)); do
        if [[ $1 == --cap-add ]]; then shift; else words+=("$1"); fi
        shift
    done
    exec {real} "${{words[@]}}"
"""


@pytest.fixture(autouse=True)
def dns_answer(monkeypatch):
    answer = ["11.1.2.3"]

    async def lookup(host):
        return answer

    monkeypatch.setattr(upstream, "lookup", lookup)
    return answer


def rows(capsys):
    said = capsys.readouterr().out
    return dict(re.findall(r"^  (\S+) +(.*)", said, re.M)), said


def test_it_says_what_is_ready_and_what_to_do(project, monkeypatch, capsys, tmp_path_factory):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    monkeypatch.setenv("AGENTBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    with ScriptedModel(["OK"]) as model:
        stated = """
        [models.stated]
        base_url = "http://model.example/v1"
        context_window = 128000
        max_output_tokens = 8192
        images = false
        reasoning_effort = "high"
        """
        configure(project, model, more=stated)
        assert main(["doctor", "--model=m"]) == 0
        found, said = rows(capsys)
        monkeypatch.setenv("M_KEY", "wrong")
        assert main(["doctor", "--model=m"]) == 1
    assert "401" in rows(capsys)[0]["m"]
    assert re.match("not ready .*Start one", found["docker"])
    assert found["bubblewrap"].startswith("ready")
    assert re.match("on first use .*--agent=codex installs it", found["codex"])
    assert found["react"].startswith("ready")
    assert found["m"].endswith("price known; it answered")
    traits = "context 128,000, output 8,192, no pictures, reasoning high"
    assert found["stated"].endswith(f"{traits}; not called")
    assert re.match("not ready .*Set ANTHROPIC_API_KEY", found["opus"])
    assert {"LibreOffice", "Chromium"} <= found.keys()
    assert said.endswith("Next: pytest --agent=react --model=m\n")


def test_it_starts_the_image_on_docker(project, docker, capsys):
    docker.prepare(None, print)
    assert main(["doctor"]) == 0
    assert re.match("ready +agentbench:", rows(capsys)[0]["image"])


def test_it_and_the_run_name_apparmor_when_bubblewrap_grants_nothing(
    project, bubblewrap, monkeypatch, capsys
):
    bubblewrap.prepare(None, print)
    project.write("bin/bwrap", RESTRICTED_BWRAP.format(real=bubblewrap._prepared[0]))
    (project.root / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.root}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    assert main(["doctor"]) == 1
    advice = "no capabilities .*AppArmor.*apparmor_parser -R .*sysctl"
    assert re.match(f"not ready .*{advice}", rows(capsys)[0]["bubblewrap"])
    project.task("one")
    run = project.run("--agent=oracle")
    assert run.status == 4
    assert re.search(advice, run.output)


def test_it_names_a_fake_ip_proxy_until_either_fix_is_made(
    project, dns_answer, monkeypatch, capsys
):
    dns_answer[:] = ["198.18.0.7"]
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    monkeypatch.setenv("https_proxy", "")
    monkeypatch.setenv("no_proxy", "")
    assert main(["doctor"]) == 1
    assert re.match("not ready .*fake IP.*HTTPS_PROXY.*allow_hosts", rows(capsys)[0]["DNS"])
    with monkeypatch.context() as patch:
        patch.setenv("https_proxy", "http://proxy.example")
        assert main(["doctor"]) == 0
    project.write("agentbench.toml", '[network]\nallow_hosts = ["198.18.0.0/15"]')
    assert main(["doctor"]) == 0
