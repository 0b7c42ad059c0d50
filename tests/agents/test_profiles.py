"""The built-in agents against what each provider refuses.

With nothing stated about the model only OpenCode runs, unless AGENTBENCH_ALL_PAIRS=1.
"""

import os

import pytest

from pytest_agentbench.models.aliases import ALIASES
from pytest_agentbench.testing import ScriptedModel
from tests.support import clis


def solve(project, alias, label, agents):
    clis.task_with_picture(project)
    with ScriptedModel(clis.look_and_solve, profile=alias) as model:
        project.use(model)
        url = model.env["ANTHROPIC_BASE_URL"] if alias == "opus" else model.url
        table = f'[models.{alias}]\nbase_url = "{url}"\napi_key_env = "OPENAI_API_KEY"'
        project.write("agentbench.toml", table)
        run = project.run(f"--agent={','.join(agents)}", f"--model={label}", "--bench-internet=off")
    assert clis.statuses(run) == dict.fromkeys(agents, ("finished", None))
    run.expect(passed=len(agents))
    # Hermes shows the picture in a side call where a tool's result cannot hold one.
    saw = {clis.sender(one) or "hermes" for one in model.requests if one.images}
    assert saw == (set(agents) - {"react"} if ALIASES[alias]["images"] else set())
    return model


@pytest.mark.parametrize("alias", ALIASES)
def test_every_agent_reasons_and_sees_on_an_alias(project, alias):
    model = solve(project, alias, alias, list(clis.SHELLS))
    efforts = {(clis.sender(one), clis.effort(one)) for one in model.requests if one.tools}
    assert efforts == {(agent, ALIASES[alias]["reasoning_effort"]) for agent in clis.SHELLS}


@pytest.mark.parametrize("alias", ALIASES)
def test_agents_finish_when_nothing_is_stated(project, alias):
    agents = list(clis.SHELLS) if os.environ.get("AGENTBENCH_ALL_PAIRS") == "1" else ["opencode"]
    provider = "anthropic" if alias == "opus" else "openai"
    solve(project, alias, f"{provider}/{ALIASES[alias]['name']}", agents)
