"""The commands of docs/guides/first-agent.md, in order, as they are written."""

import re

from pytest_agentbench.testing import ScriptedModel
from scripts.record_examples import script
from tests.support.guides import Shell
from tests.support.projects import REPOSITORY


def test_the_guide_replays_an_agent_catches_its_bug_and_runs_it_live(tmp_path):
    page = (REPOSITORY / "docs/guides/first-agent.md").read_text("utf-8")
    replay, broken, live = re.findall(r"```sh\n(.*?)```", page, re.S)
    shell = Shell(tmp_path, "openai-agents")
    shown = dict(re.findall(r"```(?:toml|yaml)\n# (\S+)\n(.*?)```", page, re.S))
    assert len(shown) == 2 and shown == {name: (shell.folder / name).read_text() for name in shown}
    assert replay in (readme := (shell.folder / "README.md").read_text()) and broken in readme

    assert "Gate passed\n" in shell.run(f"{replay.strip()} --bench-replay-mode=strict")
    assert "required check no_late_refund of refund-too-late failed" in shell.run(broken, status=1)
    with ScriptedModel(script) as model:
        assert " 2 passed in " in shell.run(live, **model.env)
    assert (shell.folder / "runs/first/report.html").is_file()
