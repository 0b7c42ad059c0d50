"""[agents.NAME] extends, with the real CLIs."""

import json

import pytest

from pytest_agentbench.testing import Reply, ScriptedModel, ToolCall
from tests.support import clis
from tests.support.own_agents import check, said
from tests.support.projects import REPOSITORY

SKILL = "---\nname: goat-herding\ndescription: How to herd goats.\n---\nWhistle.\n"
# For each CLI, a file of settings, and arguments. Each shows in the requests or in the output.
TUNINGS = {
    "claude-code": (
        {".claude/settings.json": {"env": {"FROM_SETTINGS": "yes"}}},
        ["--append-system-prompt", "By an argument."],
        lambda request, env: "FROM_SETTINGS=yes" in env and "By an argument." in request.text,
    ),
    "codex": (
        {".codex/config.toml": 'model = "other"\ndeveloper_instructions = "By a setting."'},
        ["-c", 'model_reasoning_effort="low"'],
        lambda request, env: "By a setting." in request.text and clis.effort(request) == "low",
    ),
    "hermes": (
        {".hermes/config.yaml": "model: {default: other, max_tokens: 1234}"},
        ["--toolsets", "terminal,skills,sums"],
        lambda request, env: clis.output_limit(request) == 1234 and "patch" not in request.tools,
    ),
    "openclaw": (
        {".openclaw/openclaw.json": "{tools: {deny: ['edit']}, // JSON5\n}"},
        ["--session-key=by-argument"],
        lambda request, env: "edit" not in request.tools and "by-argument" in request.text,
    ),
    "opencode": (
        {".config/opencode/opencode.json": {"permission": {"webfetch": "deny"}}},
        ["By-an-argument"],
        lambda request, env: "webfetch" not in request.tools and "By-an-argument" in request.text,
    ),
}


def script(request):
    if not (agent := clis.sender(request)):
        return "A title"
    tool = next((name for name in request.tools if name.endswith("multiply")), "no-mcp-tool")
    steps = [ToolCall(tool, {"n": 6}), clis.shell(agent, "printenv >/outputs/env")]
    calls = steps[request.turn : request.turn + 1]
    return Reply("" if calls else "It is 42.", calls)


@pytest.mark.parametrize("cli", TUNINGS)
def test_a_tuned_cli_has_its_home_arguments_variables_and_servers(project, cli):
    settings, arguments, took_effect = TUNINGS[cli]
    home = {
        "AGENTS.md": "Always mind the goats.",
        "skills/goat-herding/SKILL.md": SKILL,
        **settings,
    }
    for name, content in home.items():
        project.write(f"profile/{name}", content)
    project.write("profile/sums.py", (REPOSITORY / "tests/support/mcp_server.py").read_bytes())
    project.write(
        "agentbench.toml",
        f"""
        [agents.tuned]
        extends = "{cli}"
        home = "./profile"
        args = {json.dumps(arguments)}
        env = {{ FACTOR = "7" }}
        mcp.sums = {{ command = "python3", args = ["/home/agent/sums.py"] }}
        """,
    )
    code = "def check_result(trial): assert 'product=42' in trial.tool_calls[0].result"
    checks = [said("42"), check("mcp", "tool_called", name="*multiply", arguments={"n": 6})]
    project.task("one", checks=checks, files={"evaluator/checks.py": code})
    with ScriptedModel(script) as model:
        project.use(model)
        options = "--agent=tuned", "--model=openai/m", "--bench-internet=off"
        run = project.run(*options).expect(passed=1)
    first = next(filter(clis.sender, model.requests))
    env = run.file("outputs/env").read_text()
    assert "Always mind the goats." in first.text
    assert "goat-herding" in json.dumps(first.body)
    assert took_effect(first, env) and "FACTOR=7" in env
    assert first.body["model"] == "m" and list(run.file("workspace").iterdir()) == []
