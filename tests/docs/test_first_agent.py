"""The commands of docs/guides/first-agent.md, in order, as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from pytest_agentbench.testing import ScriptedModel
from tests.support.projects import REPOSITORY

SCRIPT = (
    """awk -F, '$3 == "approved" {sum += $2} END {print sum}' refunds.csv >/outputs/total.txt"""
)


def test_the_guide_runs_an_agent_and_then_catches_its_bug(tmp_path):
    page = (REPOSITORY / "docs/guides/first-agent.md").read_text("utf-8")
    task, agent, run, replay, broken_replay = re.findall(r"```sh\n(.*?)```", page, re.S)
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env |= {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "OPENAI_API_KEY": ""}

    def shell(script, env, status=0):
        command = ["bash", "-ec", script]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    with ScriptedModel([SCRIPT]) as model:
        assert " 1 passed in " in shell(task + agent + run, env | model.env)
    for path in re.findall(r"`(runs/first/[^`]+)`", page):
        assert list(tmp_path.glob(path)), path
    assert " 1 passed in " in shell(replay, env)
    assert "expected run_outputs/total.txt to exist" in shell(broken_replay, env, status=1)
