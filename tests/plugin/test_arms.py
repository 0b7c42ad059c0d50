"""Parameters that a conftest.py adds to trials."""

import shutil

import pytest

from pytest_agentbench.testing import ScriptedModel
from tests.support.own_agents import own_agent, said

ON_THE_AGENT = """
    import pytest

    @pytest.fixture(params=["terse", "chatty"])
    def agent(agent, request):
        agent.own_preamble = request.param
        return agent
"""
AUTOMATIC = """
    import pytest

    @pytest.fixture(params=["terse", "chatty"], autouse=True)
    def style(request):
        return request.param

    @pytest.fixture
    def agent(agent, style):
        agent.own_preamble = style
        return agent
"""


def scores(run):
    return {one["agent"]: (one["trials"], one["partial"]) for one in run.summary["configs"]}


@pytest.mark.parametrize(("conftest", "repeats"), [(ON_THE_AGENT, 1), (AUTOMATIC, 2)], ids="12")
def test_each_arm_is_a_configuration_in_a_run_a_replay_a_resume_and_a_regrade(
    project, conftest, repeats
):
    project.write("conftest.py", conftest)
    project.task("one", checks=[said("42")])
    own_agent(project, "ask(sys.stdin.read())")
    wanted = {"mine[chatty]": (repeats, 0), "mine[terse]": (repeats, 1)}
    with ScriptedModel(lambda request: "42" if "terse" in request.text else "Well...") as model:
        project.use(model)
        run = project.run("--agent=mine", "--model=openai/m", f"--bench-repeats={repeats}")
        assert scores(run) == wanted
        assert "Best: mine[terse] / openai/m" in run.output

        shutil.rmtree(run.path / run.summary["trials"][-1]["path"])
        model.requests.clear()
        resumed = project.resume(run).expect(passed=repeats, failed=repeats)
        assert (scores(resumed), len(model.requests)) == (wanted, 1)

    gated = project.run(f"--bench-replay={run.path}", f"--bench-baseline={run.path}", "-n1")
    assert (gated.status, scores(gated)) == (0, wanted)
    regraded = project.run(f"--bench-regrade={run.path}").expect(passed=repeats, failed=repeats)
    assert scores(regraded) == wanted
