import re

from pytest_agentbench.cli import main
from pytest_agentbench.testing import ScriptedModel
from tests.support.react import configure


def rows(capsys):
    said = capsys.readouterr().out
    return dict(re.findall(r"^  (\S+) +(.*)", said, re.M)), said


def test_it_says_what_is_ready_and_what_to_do(project, monkeypatch, capsys, tmp_path_factory):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{project.root}/none.sock")
    monkeypatch.setenv("AGENTBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
    with ScriptedModel(["OK"]) as model:
        configure(project, model)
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
    assert re.match("not ready .*Set ANTHROPIC_API_KEY", found["opus"])
    assert {"LibreOffice", "Chromium"} <= found.keys()
    assert said.endswith("Next: pytest --agent=react --model=m\n")


def test_it_starts_the_image_on_docker(project, docker, capsys):
    docker.prepare(None, print)
    assert main(["doctor"]) == 0
    assert re.match("ready +agentbench:", rows(capsys)[0]["image"])
