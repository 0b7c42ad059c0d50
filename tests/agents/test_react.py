import json

import pytest

from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall
from tests.support.endpoints import in_order
from tests.support.react import CALL_COST, SOLVES, bash, configure


@pytest.mark.parametrize("protocol", ["openai-chat", "openai-responses", "anthropic"])
def test_it_solves_a_task_with_its_cost_and_trajectory_on_record(project, protocol):
    project.task("one")
    with ScriptedModel(SOLVES) as model:
        configure(project, model, protocol)
        run = project.run("--agent=react", "--model=m").expect(passed=1)
    tokens = run.trial["tokens"]
    assert (tokens["input"], tokens["cached"], tokens["output"]) == (1800, 1200, 200)
    if protocol == "anthropic":
        assert (tokens["cache_write"], run.trial["cost"]) == (200, pytest.approx(2 * CALL_COST))
    assert 0 < run.trial["model_seconds"] <= run.trial["seconds"]
    steps = json.loads(run.file("trajectory.json").read_text())["steps"]
    assert [step["source"] for step in steps] == ["system", "user", "agent", "agent"]
    assert "[exit status 0]" in steps[2]["observation"]["results"][0]["content"]


def test_a_bad_tool_call_is_explained_and_an_overlong_context_is_the_agents_own(project):
    project.task("one")
    too_long = Failure(400, message="This model's maximum context length is 8192 tokens.")
    script = in_order(Failure(429, 0.1), Failure(500), Reply(tool_calls=[ToolCall("sh")]), too_long)
    with ScriptedModel(lambda request: script(request) if request.tools else "OK") as model:
        configure(project, model)
        run = project.run("--agent=react", "--model=m").expect(failed=1)
    assert "The only tool is bash" in model.requests[3].text
    assert (run.trial["status"], run.trial["partial"]) == ("agent_failed", 0)
    assert "maximum context length" in run.trial["reason"]


@pytest.mark.parametrize(
    "limit", ["--bench-max-tokens=2500", f"--bench-max-cost={2.5 * CALL_COST}"]
)
def test_a_budget_stops_the_trial_and_what_it_left_is_graded(project, limit):
    project.task("one")
    with ScriptedModel(lambda request: bash(f"echo {40 + request.turn} >/outputs/a.txt")) as model:
        configure(project, model, "anthropic")
        run = project.run("--agent=react", "--model=m", limit).expect(failed=1)
    assert (run.trial["status"], run.trial["partial"], len(model.requests)) == (
        "over_budget",
        0.5,
        3,
    )
    assert run.file("outputs/a.txt").read_text() == "41\n"


def test_a_cost_limit_needs_a_price(project):
    project.task("one")
    with ScriptedModel(SOLVES) as model:
        project.use(model)
        run = project.run("--agent=react", "--model=openai/m", "--bench-run-cost=1")
    assert run.status == 4
    assert "needs the price of model 'openai/m'" in run.output
