"""Every command of docs/guides/ci.md, in order, as it is written."""

import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from pytest_agentbench.sandbox import conda
from pytest_agentbench.testing import ScriptedModel
from tests.support.projects import REPOSITORY, write

PAGE = (REPOSITORY / "docs/guides/ci.md").read_text()
AGENT = """
    import json, os, sys, urllib.request
    body = json.dumps({"messages": [{"role": "user", "content": sys.stdin.read()}]}).encode()
    key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    reply = json.load(urllib.request.urlopen(urllib.request.Request(url, body, key)))
    open("/outputs/a.txt", "w").write(reply["choices"][0]["message"]["content"])
"""


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def our_steps(job):
    scripts = (step.get("run", "") for step in job["steps"])
    return "\n".join(one for one in scripts if re.search(r"(?m)^(pytest|agentbench) ", one))


def test_actionlint_accepts_the_workflows():
    programs = conda.fetch(["actionlint", "shellcheck"], platform.machine(), None, print) / "bin"
    command = [programs / "actionlint", f"-shellcheck={programs}/shellcheck", "-"]

    def complaints(workflow):
        done = subprocess.run(command, input=workflow, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    single, matrix = blocks("yaml")
    assert complaints(single) == complaints(matrix) == (0, "")
    assert "shart" in complaints(matrix.replace("matrix.shard", "matrix.shart"))[1]
    assert "SC2086" in complaints(matrix.replace('"shards/$SHARD"', "shards/$SHARD"))[1]


def test_the_walk_ends_in_a_gate_that_catches_a_broken_agent(project, tmp_path):
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env |= {"DOCKER_HOST": f"unix://{project.root}/none.sock", "ZAI_API_KEY": ""}

    def shell(script, status=0):
        done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr

    set_up, *with_key, replay = blocks("sh")
    single, matrix = (yaml.safe_load(text)["jobs"] for text in blocks("yaml"))
    # The cache that the tests share is too large to save.
    own_cache = f"AGENTBENCH_CACHE={tmp_path}/cache agentbench cache"
    step, shard, gate = (
        our_steps(job).replace("agentbench cache", own_cache)
        for job in (single["bench"], matrix["shard"], matrix["gate"])
    )
    # Other tests solve every bundled task.
    shell(f"git init -q\nexport PYTEST_ADDOPTS='-k field-day-lunch-order'\n{set_up}")
    shutil.rmtree(project.root / "benchmark_tasks")
    project.task("one")
    project.write("dist/main.py", AGENT)
    with ScriptedModel(["42"]) as model:
        glm = f'[models.glm]\nbase_url = "{model.url}"\napi_key_env = "ZAI_API_KEY"\n'
        config = project.root / "agentbench.toml"
        write(config, config.read_text() + blocks("toml")[0] + glm)
        env["ZAI_API_KEY"] = model.api_key
        shell("\n".join([*with_key, step]))
    env["ZAI_API_KEY"] = ""
    shell(f"git clean -qfd runs\n{replay}")
    project.write("dist/main.py", AGENT.replace("a.txt", "b.txt"))
    shell(step, status=1)
    assert "Gate failed" in (project.root / "runs/pr/summary.md").read_text()

    shell("git clean -qfd runs")
    for number in matrix["shard"]["strategy"]["matrix"]["shard"]:
        shell(f"SHARD={number}\n{shard}")
    shell(gate, status=1)
    assert "Gate failed: worse than" in (project.root / "runs/pr/summary.md").read_text()
