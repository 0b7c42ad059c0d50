"""What the real CLIs do with what is stated about their model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_agentbench.agents.model_facts import model_facts
from pytest_agentbench.core.protocols import Endpoint, ModelTraits
from pytest_agentbench.testing import Reply, ScriptedModel
from tests.support import clis

CLIS = [agent for agent in clis.SHELLS if agent != "react"]


def state(project, model, **tables):
    project.use(model)
    lines = []
    for label, table in tables.items():
        anthropic = table.get("protocol") == "anthropic"
        url = model.env["ANTHROPIC_BASE_URL"] if anthropic else model.url
        whole = {"base_url": url, "api_key_env": "OPENAI_API_KEY", **table}
        lines += [f"[models.{label}]", *(f"{key} = {json.dumps(whole[key])}" for key in whole)]
    project.write("agentbench.toml", "\n".join(lines))


class Filler:
    """Fills the context until it is asked for a summary."""

    def __init__(self, cli):
        self.cli = cli
        self.used = 0
        self.compacted_at = None

    def __call__(self, request):
        if not request.tools or "create a detailed summary" in request.text:
            self.compacted_at = self.compacted_at or self.used
            return "<summary>The numbers were listed.</summary>"
        if self.compacted_at or self.used > 64_000:
            return "Done."
        self.used = (self.used or 14_000) + 4000
        numbers = f"echo 42 >/outputs/a.txt; seq -s ' ' {self.used}0 {self.used * 10 + 2000}"
        return Reply(tool_calls=[clis.shell(self.cli, numbers)], input_tokens=self.used)


@pytest.mark.parametrize(
    ("cli", "protocol", "name"),
    [
        ("claude-code", "openai-chat", "m"),
        ("claude-code", "anthropic", "claude-opus-4-8"),
        ("codex", "openai-responses", "m"),
        ("hermes", "openai-responses", "m"),
        ("openclaw", "openai-chat", "m"),
        ("opencode", "openai-responses", "m"),
    ],
)
def test_a_cli_keeps_to_the_stated_context_output_and_effort(project, cli, protocol, name):
    project.task("one")
    stated = {"context_window": 64_000, "max_output_tokens": 7777, "reasoning_effort": "xhigh"}
    filler = Filler(cli)
    with ScriptedModel(filler) as model:
        state(project, model, m={"protocol": protocol, "name": name, **stated})
        run = project.run(f"--agent={cli}", "--model=m", "--bench-internet=off")
    assert 40_000 < (filler.compacted_at or 0) < 64_000
    assert run.expect(passed=1).trial["status"] == "finished"
    told = run.trial["model_settings"]["told_to_cli"]
    assert told == {"context_window": 64_000, "max_output_tokens": 7777, "images": True}
    first = model.requests[0]
    assert clis.effort(first) == "xhigh"
    if cli != "codex":  # It has no such setting.
        assert clis.output_limit(first) == 7777
    assert not {"WebSearch", "web_search", "websearch"} & set(first.tools)


def test_a_context_too_small_for_a_clis_prompt_is_an_error(project):
    clis.task_with_picture(project)
    with ScriptedModel(clis.look_and_solve) as model:
        state(project, model, m={"context_window": 8192})
        run = project.run(f"--agent={','.join(clis.SHELLS)}", "--model=m")
    run.expect(passed=1, errors=5)
    for cli in CLIS:
        assert f"{cli} needs a context of at least" in clis.statuses(run)[cli][1]
    assert {clis.sender(one) for one in model.requests} == {"react"}


@settings(derandomize=True, deadline=None, database=None)
@given(
    smallest=st.sampled_from([16_000, 32_000, 64_000]),
    spare=st.integers(0, 2_000_000),
    output=st.none() | st.integers(1, 2_000_000),
)
def test_a_reply_always_leaves_room_for_the_prompt(smallest, spare, output):
    traits = ModelTraits(smallest + spare, output)
    told = model_facts(Endpoint("url", "token", "m", traits=traits), "cli", smallest)
    assert 0 < told.output <= (output or 32_000)
    assert told.context - told.output >= max(told.output, smallest * 3 // 4)


def test_claude_code_searches_only_where_the_provider_does_it(project):
    project.task("one")
    with ScriptedModel(["Done."]) as model:
        state(project, model, own={"protocol": "anthropic"}, translated={})
        project.run("--agent=claude-code", "--model=own,translated").expect(failed=2)
    offered = {one.body["model"]: "WebSearch" in one.tools for one in model.requests}
    assert offered == {"own": True, "translated": False}


def test_for_a_recording_that_does_not_say_clis_keep_their_search_and_side_calls(project):
    clis.task_with_picture(project)
    project.write(
        "conftest.py",
        """
        from dataclasses import replace

        from pytest_agentbench.agents.claude_code import ClaudeCode
        from pytest_agentbench.agents.hermes import Hermes

        def untold(cli):
            class Untold(cli):
                def run(self, sandbox, job):
                    endpoint = replace(job.endpoint, web_search=None)
                    return super().run(sandbox, replace(job, endpoint=endpoint))
            return Untold

        def pytest_agentbench_agents():
            return {"a": untold(ClaudeCode), "b": untold(Hermes)}
        """,
    )
    with ScriptedModel(clis.look_and_solve) as model:
        state(project, model, m={"protocol": "openai-responses"})
        project.run("--agent=a,b", "--model=m").expect(passed=2)
    assert any("WebSearch" in one.tools for one in model.requests)
    assert {clis.sender(one) for one in model.requests if one.images} == {"claude-code", None}


def test_a_command_gets_what_is_stated_and_nothing_else(project):
    project.task("one")
    with ScriptedModel([]) as model:
        stated = {"context_window": 9000, "max_output_tokens": 800, "reasoning_effort": "low"}
        state(project, model, told={**stated, "images": False}, untold={})
        with (project.root / "agentbench.toml").open("a") as config:
            config.write('\n[agents.mine]\ncommand = "env | grep ^AGENTBENCH_MODEL >/outputs/env"')
        run = project.run("--agent=mine", "--model=told,untold")
    seen = {
        trial["model"]: sorted((run.path / trial["path"] / "outputs/env").read_text().split())
        for trial in run.summary["trials"]
    }
    assert seen == {
        "told": [
            "AGENTBENCH_MODEL=told",
            "AGENTBENCH_MODEL_CONTEXT_WINDOW=9000",
            "AGENTBENCH_MODEL_IMAGES=false",
            "AGENTBENCH_MODEL_MAX_OUTPUT_TOKENS=800",
            "AGENTBENCH_MODEL_REASONING_EFFORT=low",
        ],
        "untold": ["AGENTBENCH_MODEL=untold"],
    }
