"""The examples of docs/guides/agents.md, run as they are written."""

import json
import re

import pytest

from pytest_agentbench.testing import ScriptedModel
from tests.support.projects import REPOSITORY


def lay_out(project, section):
    text = (
        (REPOSITORY / "docs/guides/agents.md")
        .read_text()
        .split(f"## {section}\n")[1]
        .split("\n## ")[0]
    )
    for name, content in re.findall(r"```\w+\n(?:#|//) (\S+)\n(.*?)```", text, re.S):
        project.write(name, content)
    project.task("one")


@pytest.mark.parametrize(
    ("section", "agent"),
    [
        ("Your own command", "in-python"),
        ("Your own command", "in-node"),
        ("A Python class", "one-shot"),
    ],
)
def test_an_agent_that_asks_the_model(project, monkeypatch, section, agent):
    lay_out(project, section)
    monkeypatch.setenv("SEARCH_KEY", "search-secret")
    with ScriptedModel(["echo 42 >/outputs/a.txt"]) as model:
        project.use(model)
        run = project.run(f"--agent={agent}", "--model=openai/m", "--bench-internet=off")
    trial = run.expect(passed=1).trial
    assert (trial["status"], trial["tokens"]["total"], trial["model_calls"]) == ("finished", 15, 1)


def test_a_step_program(project):
    lay_out(project, "A step program")
    assert project.run("--agent=stepwise").expect(passed=1).trial["status"] == "finished"


def test_what_a_step_program_is_told_and_how_it_fails(project):
    for name in ("observes", "babbles", "hangs", "never-ends"):
        project.task(name, files={"instruction.md": name})
    project.write(
        "agentbench.toml", '[agents.s]\nprotocol = "step"\ncommand = "python3 s.py"\nmax_steps = 2'
    )
    project.write(
        "s.py",
        """
        import json, sys, time
        state = json.load(sys.stdin)
        task = state["instruction"].strip()
        time.sleep(600 if task == "hangs" else 0)
        if task == "observes" and state["step"] == 2:
            json.dump(state, open("state.json", "w"))
            print("thinking...\\n" + json.dumps({"finish": True}))
        else:
            command = "echo 42 >/outputs/a.txt; seq 9999; id -un >&2; exit 3"
            print("hello" if task == "babbles" else json.dumps({"command": command}))
        """,
    )
    trials = project.run("--agent=s", "--bench-timeout=6").expect(passed=2, failed=2).trials
    assert (trials["observes"]["status"], trials["hangs"]["status"]) == ("finished", "timeout")
    assert 'neither "command" nor "finish"' in trials["babbles"]["reason"]
    assert "max_steps = 2" in trials["never-ends"]["reason"]
    state = json.loads((project.root / "state.json").read_text())
    seen = state["last_observation"]
    assert (seen["returncode"], len(seen["output"]), seen["output"][-11:]) == (
        3,
        6000,
        "9999\nagent\n",
    )
    assert (state["schema_version"], state["history"][0]["observation"]) == ("0.1", seen)
    assert "/workspace" in state["system_prompt"]


def test_an_image_of_the_agents_own(project, docker):
    container = docker._api.create_container(docker.prepare(None, print).id, "true")
    docker._api.commit(container, "agentbench-test-agent", "dev", changes="ENV ANSWER=42")
    docker._api.remove_container(container)
    project.task("one")
    table = 'image = "agentbench-test-agent:dev"\ncommand = "echo $ANSWER >/outputs/a.txt"'
    project.write("agentbench.toml", f"[agents.mine]\n{table}")
    try:
        run = project.run("--agent=mine", sandbox="docker").expect(passed=1)
    finally:
        docker._api.remove_image("agentbench-test-agent:dev")
    assert run.trial["sandbox"]["image"] == "agentbench-test-agent:dev"


def test_a_step_program_that_is_slow_to_read_gets_a_long_history(project):
    project.task("one")
    table = 'protocol = "step"\ncommand = "sleep 0.3; python3 s.py"'
    project.write("agentbench.toml", f"[agents.s]\n{table}")
    project.write(
        "s.py",
        """
        import json, sys
        step = {"command": "echo 42 >/outputs/a.txt", "reason": "x" * 200_000}
        print(json.dumps({"finish": True} if json.load(sys.stdin)["history"] else step))
        """,
    )
    trial = project.run("--agent=s", "--bench-timeout=20").expect(passed=1).trial
    assert trial["status"] == "finished"
