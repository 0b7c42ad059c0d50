"""The real CLIs, in real sandboxes. AGENTBENCH_ALL_PAIRS=1 runs each on each protocol."""

import itertools
import os

import pytest

from pytest_agentbench.testing import Failure, Reply, ScriptedModel, ToolCall
from tests.support.clis import SHELLS, shell

CHAT, RESPONSES, ANTHROPIC = PROTOCOLS = "openai-chat", "openai-responses", "anthropic"
VERSIONS = {
    "claude-code": "2.1.212",
    "codex": "0.177.3",
    "hermes": "0.19.0",
    "openclaw": "2026.7.1-2",
    "opencode": "1.18.4",
}
COVERING = [
    ("claude-code", CHAT, "bubblewrap"),
    ("codex", ANTHROPIC, "docker"),
    ("hermes", ANTHROPIC, "bubblewrap"),
    ("openclaw", CHAT, "bubblewrap"),
    ("opencode", RESPONSES, "docker"),
]
# Longer than one argument may be, and with everything that a shell would change.
INSTRUCTION = (
    "Write the answer to /outputs/a.txt. \"Six\" 'times' $seven `七` \\n."
    + " Take your time over it." * 5600
    + " That is all."
)
COMMANDS = (
    "echo $((6*7)) >/outputs/a.txt; echo step-$((1+1))-is-next",
    "printenv PATH >/outputs/path; command -v python3 >/outputs/python; printenv >/outputs/env",
)


def pairs():
    if os.environ.get("AGENTBENCH_ALL_PAIRS") != "1":
        return COVERING
    backends = itertools.cycle(["bubblewrap", "docker"])
    return [(*pair, next(backends)) for pair in itertools.product(VERSIONS, PROTOCOLS)]


def configure(project, model, protocol):
    url = model.env["ANTHROPIC_BASE_URL"] if protocol == ANTHROPIC else model.url
    project.write(
        "agentbench.toml",
        f"""
        [models.scripted]
        protocol = "{protocol}"
        name = "vendor/m-1"
        base_url = "{url}"
        api_key_env = "SCRIPTED_KEY"
        """,
    )
    project.monkeypatch.setenv("SCRIPTED_KEY", model.api_key)


class Solver:
    """A script that keeps its replies, those to side calls included."""

    def __init__(self, cli, protocol):
        self.tool, self.argument = SHELLS[cli]
        self.cache_write = 100 if protocol == ANTHROPIC else 0
        self.replies = []

    def __call__(self, request):
        working = self.tool in request.tools and request.turn < len(COMMANDS)
        calls = [ToolCall(self.tool, {self.argument: COMMANDS[request.turn]})] if working else []
        reply = Reply(
            "Working." if working else "Done.",
            calls,
            reasoning="Six sevens.",
            input_tokens=900 + 37 * request.turn,
            cached_tokens=600 + request.turn,
            cache_write_tokens=self.cache_write,
            output_tokens=50 + request.turn,
        )
        self.replies.append(reply)
        return reply

    @property
    def tokens(self):
        tokens = {
            kind: sum(getattr(reply, f"{kind}_tokens") for reply in self.replies)
            for kind in ("input", "cached", "cache_write", "output")
        }
        return tokens | {"total": tokens["input"] + tokens["output"]}


@pytest.mark.parametrize(("cli", "protocol", "sandbox"), pairs())
def test_a_cli_solves_a_task_and_replays_it(project, request, cli, protocol, sandbox):
    request.getfixturevalue(sandbox)
    project.task("one", files={"instruction.md": INSTRUCTION})
    options = f"--agent={cli}", "--model=scripted", "--bench-internet=off"
    solver = Solver(cli, protocol)
    with ScriptedModel(solver) as model:
        configure(project, model, protocol)
        live = project.run(*options, sandbox=sandbox).expect(passed=1)

    assert (live.trial["status"], live.trial["versions"]["agent"]) == ("finished", VERSIONS[cli])
    assert live.trial["tokens"] == solver.tokens
    assert {(one.protocol, one.body["model"]) for one in model.requests} == {
        (protocol, "vendor/m-1")
    }
    first, second, _ = (one for one in model.requests if solver.tool in one.tools)
    arrived = INSTRUCTION in first.text, "step-2-is-next" in second.text
    assert arrived == (True, True)
    assert list(live.file("workspace").rglob("*")) == []
    assert live.files_holding(model.api_key) == []

    # Tool faults work only while the wrappers come first, and the task's Python has its packages.
    path = live.file("outputs/path").read_text().strip().split(":")
    assert path.index("/opt/agentbench/bin") < path.index("/usr/local/bin") < path.index("/usr/bin")
    python = live.file("outputs/python").read_text()
    assert not python.startswith(("/opt/agentbench/agent/", "/opt/agentbench/python-3"))
    assert "\nPYTHONPATH=" not in "\n" + live.file("outputs/env").read_text()

    project.monkeypatch.delenv("SCRIPTED_KEY")
    replay = project.run(*options, f"--bench-replay={live.path}", sandbox=sandbox).expect(passed=1)
    assert (replay.trial["status"], replay.trial["checks"]) == ("finished", live.trial["checks"])
    assert replay.file("outputs/python").read_text() == python


@pytest.mark.parametrize(
    ("cli", "message", "status", "reason"),
    [
        ("claude-code", "This request is malformed.", "error", "This request is malformed."),
        ("claude-code", "prompt is too long", "agent_failed", "is too long"),
        ("hermes", "prompt is too long", "agent_failed", "Cannot compress further"),
        ("openclaw", "prompt is too long", "agent_failed", "incomplete_turn"),
    ],
)
def test_a_cli_that_gives_up_says_why(project, cli, message, status, reason):
    project.task("one")

    def script(request):
        if request.text.strip() == "Say OK.":
            return "OK"
        if request is model.requests[0]:
            return Reply(tool_calls=[shell(cli, "true")])
        return Failure(400, message=message)

    with ScriptedModel(script) as model:
        configure(project, model, ANTHROPIC)
        run = project.run(f"--agent={cli}", "--model=scripted", "--bench-internet=off")
    assert (run.trial["status"], run.trial["partial"]) == (status, None if status == "error" else 0)
    assert reason in run.trial["reason"]


def test_subagents_are_counted_and_replayed(project):
    def script(request):
        part = next((one for one in "42" if f"Write part {one}." in request.text), None)
        if request.turn or "Bash" not in request.tools:
            return "Done."
        if part:
            return Reply(
                tool_calls=[ToolCall("Bash", {"command": f"echo {part} >/outputs/{part}"})]
            )
        helper = {"description": "A part", "run_in_background": False}
        return Reply(
            tool_calls=[ToolCall("Agent", helper | {"prompt": f"Write part {n}."}) for n in "42"]
        )

    parts = [
        {"id": f"part_{n}", "type": "file_exist", "args": {"file": f"run_outputs/{n}"}}
        for n in "42"
    ]
    project.task("one", checks=parts)
    options = "--agent=claude-code", "--model=scripted", "--bench-internet=off"
    with ScriptedModel(script) as model:
        configure(project, model, ANTHROPIC)
        live = project.run(*options).expect(passed=1)
    assert (len(model.requests), live.trial["tokens"]["total"]) == (6, 90)
    project.monkeypatch.delenv("SCRIPTED_KEY")
    replay = project.run(*options, f"--bench-replay={live.path}").expect(passed=1)
    assert replay.trial["status"] == "finished"
