"""Each built-in agent on a bundled task with two turns and an MCP service, live and replayed."""

import shutil

import pytest

from pytest_agentbench.testing import Reply, ScriptedModel, ToolCall
from tests.support import clis
from tests.support.projects import REPOSITORY

OFFER = "I can refund 243.40. Shall I?"


def script(request):
    if not (agent := clis.sender(request)):
        return "A title"

    def use(name, **arguments):
        tool = next((one for one in request.tools if one.endswith(name)), "no-mcp-tool")
        return ToolCall(tool, {"order_id": 5512, **arguments})

    replies = [
        Reply("", [use("get_order"), clis.shell(agent, "cat refund_policy.md")]),
        OFFER,
        Reply("", [use("refund", line=1, amount=189)]),
        Reply("", [use("refund", line=2, amount=54.4)]),
        "Refunded.",
    ]
    return replies[request.turn]


@pytest.mark.parametrize("agent", clis.SHELLS)
def test_an_agent_keeps_its_session_and_replays_it_exactly(project, agent):
    task = "benchmark_tasks/refund-desk-mcp"
    shutil.copytree(REPOSITORY / task, project.root / task)
    with ScriptedModel(script) as model:
        project.use(model)
        options = f"--agent={agent}", "--model=openai/m", "--bench-internet=off"
        live = project.run(*options).expect(passed=1)
    assert (live.trial["status"], live.trial["turns"]) == ("finished", 2)
    assert live.file("logs/answer.md").read_text() == "Refunded."
    # The output of the first turn's tools is in the session, and in no message of the user's.
    last = [one for one in model.requests if clis.sender(one)][-1].text
    assert all(one in last for one in ("Head torch", "Clearance items", OFFER, "for years"))

    project.monkeypatch.delenv("OPENAI_API_KEY")
    replay = project.run(f"--bench-replay={live.path}", "--bench-replay-mode=strict")
    assert replay.expect(passed=1).trial["checks"] == live.trial["checks"]
