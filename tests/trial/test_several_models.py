"""An agent that calls more than one model, and asks for embeddings."""

import pytest

from pytest_agentbench.testing import Failure, Reply, ScriptedModel
from tests.support.own_agents import own_agent, said

AGENT = """
    vectors = post("/embeddings", model="embed", input=["six times seven", "a goat"])["data"]
    assert [len(one["embedding"]) for one in vectors] == [64, 64]
    ask("Answer.", "gpt-4o")
    ask("Is that safe?", "mini")
"""


def configure(project, main, other, models='{ mini = "small", embed = "vectors" }'):
    project.use(main)
    project.monkeypatch.setenv("OTHER_KEY", other.api_key)
    tables = [
        f'[models.{name}]\nbase_url = "{server.url}"\napi_key_env = "{key}"\n'
        f"price = {{ input = {price}, output = {price} }}"
        for name, server, key, price in (
            ("big", main, "OPENAI_API_KEY", 1000),
            ("small", other, "OTHER_KEY", 100),
            ("vectors", other, "OTHER_KEY", 10),
        )
    ]
    own_agent(project, AGENT, "\n".join([f"models = {models}", *tables]))
    project.task("one", checks=[said("42")])


def test_each_call_goes_to_its_model_and_is_metered_budgeted_and_replayed(project):
    with ScriptedModel(["42"]) as main, ScriptedModel([Reply("Yes.", input_tokens=95)]) as other:
        configure(project, main, other)
        live = project.run("--agent=mine", "--model=big").expect(passed=1)
        assert [one.body["model"] for one in main.requests] == ["big"]
        assert [one.body["model"] for one in other.requests] == ["vectors", "small"]
        short = project.run("--agent=mine", "--model=big", "--bench-max-tokens=119")
        poor = project.run("--agent=mine", "--model=big", "--bench-max-cost=0.02")
    used = {
        label: (one["calls"], one["tokens"]["total"], one["cost"])
        for label, one in live.trial["usage_by_model"].items()
    }
    assert used == {"big": (1, 15, 0.015), "small": (1, 100, 0.01), "vectors": (1, 5, 0.00005)}
    assert (live.trial["tokens"]["total"], live.trial["cost"]) == (120, 0.02505)
    assert "by the model that it called" in live.output
    assert short.trial["status"] == poor.trial["status"] == "over_budget"

    project.monkeypatch.delenv("OTHER_KEY")
    replay = project.run(f"--bench-replay={live.path}", "--bench-replay-mode=strict")
    again = replay.expect(passed=1).trial["usage_by_model"]
    assert again == {k: v | {"cost": None} for k, v in live.trial["usage_by_model"].items()}


def test_a_failure_of_another_model_is_an_error(project):
    with ScriptedModel(["42"]) as main, ScriptedModel(lambda _: Failure(402)) as other:
        configure(project, main, other)
        run = project.run("--agent=mine", "--model=big").expect(errors=1)
    assert run.trial["reason"].startswith("model small at")


@pytest.mark.parametrize("profile", ["anthropic", "deepseek"])
def test_embeddings_from_a_model_that_has_none_are_an_error_with_the_fix(project, profile):
    with ScriptedModel(["42"], profile=profile) as model:
        project.use(model)
        own_agent(project, AGENT)
        project.task("one")
        provider = "anthropic" if profile == "anthropic" else "openai"
        run = project.run("--agent=mine", f"--model={provider}/m").expect(errors=1)
    assert "to an embeddings model, in its `models`" in run.trial["reason"]


def test_an_unknown_model_in_the_map_is_a_usage_error(project):
    with ScriptedModel(["42"]) as main:
        configure(project, main, main, '{ mini = "smal" }')
        run = project.run("--agent=mine", "--model=big")
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert "agents.mine.models.mini" in run.output and "Did you mean 'small'?" in run.output
