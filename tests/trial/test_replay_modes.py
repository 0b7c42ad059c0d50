"""--bench-replay-mode."""

import pytest

from pytest_agentbench.testing import ScriptedModel
from tests.support.own_agents import call, own_agent, said

AGENT = """
    import datetime, tempfile
    now = f"It is {datetime.datetime.now().isoformat()}, or {time.time()}, in run {uuid.uuid4()}."
    tools = {"look": lambda: f"Saved to {tempfile.mkdtemp()}/a.txt", "add": lambda: "SUM"}
    loop(tools, now)
"""
SCRIPT = [call("look"), call("add"), "It is 42."]


@pytest.fixture
def model(project):
    with ScriptedModel(SCRIPT) as model:
        project.use(model)
        yield model


@pytest.fixture
def recorded(project, model):
    project.task("one", checks=[said("42")])
    own_agent(project, AGENT)
    run = project.run("--agent=mine", "--model=openai/m").expect(passed=1)
    model.requests.clear()
    return f"--bench-replay={run.path}"


def test_strict_shows_the_first_difference_unless_a_pattern_covers_it(project, recorded):
    strict = recorded, "--bench-replay-mode=strict"
    assert project.run(*strict).expect(passed=1).trial["notes"] == []
    own_agent(project, AGENT.replace("SUM", "TOTAL"))
    project.run(recorded).expect(passed=1)
    run = project.run(*strict).expect(failed=1)
    assert (run.trial["status"], run.trial["model_calls"]) == ("diverged", 2)
    shown = "call 3 of conversation 1 differs from the recording in messages[5].content:"
    assert f"{shown}\n  recorded: SUM\n  now:      TOTAL" in run.output
    own_agent(project, AGENT.replace("SUM", "TOTAL"), '[replay]\nignore = ["SUM|TOTAL"]')
    project.run(*strict).expect(passed=1)


def test_continue_pays_only_from_the_first_difference(project, model, recorded):
    mode = "--bench-replay-mode=continue"
    same = project.run(recorded, mode).expect(passed=1)
    assert "reused 45 tokens from the recording, and paid for 0." in same.output
    assert (same.trial["replayed"], model.requests) == (True, [])

    own_agent(project, AGENT.replace("SUM", "TOTAL"))
    project.task("new", checks=[said("42")])
    run = project.run(recorded, mode, "-n2").expect(passed=2)
    assert sorted(one.turn for one in model.requests) == [0, 1, 2, 2]
    assert {name: one["reused_tokens"] for name, one in run.trials.items()} == {"one": 30, "new": 0}
    assert not run.trials["one"]["replayed"]
    for text in (run.output, (run.path / "summary.md").read_text()):
        assert "reused 30 tokens from the recording, and paid for 60." in text

    project.monkeypatch.delenv("OPENAI_API_KEY")
    project.run(f"--bench-replay={run.path}", "--bench-replay-mode=strict").expect(passed=2)
    assert "Set OPENAI_API_KEY" in project.run(recorded, mode).output


def test_continue_reuses_nothing_that_another_model_said(project, model):
    project.task("one", checks=[said("42")])
    own_agent(project, 'ask("First."); ask("Then.", "mini")', 'models = { mini = "openai/a" }')
    model._script = ["42"]
    first = project.run("--agent=mine", "--model=openai/m")
    own_agent(project, 'ask("First."); ask("Then.", "mini")', 'models = { mini = "openai/b" }')
    model.requests.clear()
    project.run(f"--bench-replay={first.path}", "--bench-replay-mode=continue").expect(passed=1)
    assert [one.body["model"] for one in model.requests] == ["b"]
