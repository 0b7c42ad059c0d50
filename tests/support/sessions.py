"""Sessions of three requests with the real CLIs, for the logs that they write."""

import json

from pytest_agentbench.testing import Reply, ScriptedModel, ToolCall

REQUESTS = [
    "Please look over our garden project and start a draft of the planting list. ASK-ONE",
    "Now rework plan.txt for the spring, and write the number of beds to beds.txt. ASK-TWO",
    "Finally update the notes and the plan once more, and add a summary. LATER-ASK",
]
ANSWERS = ["The draft is in draft.txt. EARLY-ANSWER", "LATER-ANSWER-2", "LATER-ANSWER-3"]
PLAN = "Plan\n\n  beans in bed 1\n\t七 leeks in bed 2\nend\n"
NOTES = "Notes\nwater daily\nweed weekly\n"
DRAFT = "beans\nleeks\n"
SEED = {"plan.txt": PLAN, "notes.txt": NOTES, "AGENTS.md": "INJECTED\n", "CLAUDE.md": "INJECTED\n"}

CONFTEST = """
import json
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.agents.claude_code import ClaudeCode
from pytest_agentbench.agents.codex import Codex
from pytest_agentbench.agents.opencode import OpenCode

REQUESTS = json.loads(Path(__file__).with_name("requests.json").read_text())
EXPORT = '"$0" export --pure "$(grep -o -m1 "ses_[A-Za-z0-9]*" <<<"$1" | head -1)"'


class Continuing:
    '''A sandbox in which each command after the first continues the session.'''

    def __init__(self, sandbox, resume):
        self.sandbox, self.resume, self.first, self.write = sandbox, resume, None, sandbox.write

    def run(self, command, **options):
        done = self.sandbox.run(self.resume(command) if self.first else command, **options)
        self.first = self.first or (command, options["env"], done.stdout)
        return done


class Session:
    def run(self, sandbox, job):
        session = Continuing(sandbox, self.resume)
        for request in REQUESTS:
            if status := super().run(session, replace(job, prompt=request)):
                return status
        command, env, output = session.first
        script = f"mkdir /logs/session && {self.show} >/logs/session.log"
        script += " && cp -a /workspace /outputs/final"
        arguments = ["bash", "-c", script, command[-1], output[:1000]]
        return sandbox.run(arguments, env=env, log=job.log).exit_code


class ClaudeCodeSession(Session, ClaudeCode):
    show = (
        "find ~/.claude/projects -name subagents -exec cp -r {} /logs/session/ ';' && "
        "cat ~/.claude/projects/*/*.jsonl"
    )

    def resume(self, command):
        return [*command, "--continue"]


class CodexSession(Session, Codex):
    show = "cat ~/.codex/sessions/*/*/*/rollout-*.jsonl"

    def resume(self, command):
        return [*command[:-1], "resume", "--last", "-"]


class OpenCodeSession(Session, OpenCode):
    show = EXPORT

    def resume(self, command):
        return [*command[:2], command[2].rstrip() + " --continue", *command[3:]]


def pytest_agentbench_agents():
    return {one.name: one for one in (ClaudeCodeSession, CodexSession, OpenCodeSession)}
"""


def _file_tools(read, write, edit, shell, path, old, new):
    def call(tool, name, **more):
        return ToolCall(tool, {path: f"/workspace/{name}", **more})

    return [
        [call(write, "draft.txt", content=DRAFT)],
        [
            call(read, "plan.txt"),
            call(write, "plan.txt", content="LATER-PLAN-2\n"),
            call(write, "beds.txt", content="LATER-BEDS\n"),
        ],
        [
            call(read, "notes.txt"),
            call(edit, "notes.txt", **{old: "absent", new: "LATER-FAILED"}),
            call(edit, "notes.txt", **{old: "water daily", new: "LATER-NOTE"}),
            call(write, "plan.txt", content="LATER-PLAN-3\n"),
            call(write, "more/summary.txt", content="LATER-SUMMARY\n"),
            ToolCall(shell, {"command": "ls", "description": "List"}),
        ],
    ]


def _patches():
    def patch(text):
        command = f"apply_patch <<'EOF'\n*** Begin Patch\n{text}*** End Patch\nEOF\n"
        return ToolCall("exec_command", {"cmd": command})

    removed = "".join(f"-{line}\n" for line in PLAN.splitlines())
    return [
        [patch("*** Add File: draft.txt\n+beans\n+leeks\n")],
        [
            patch(f"*** Update File: plan.txt\n@@\n{removed}+LATER-PLAN-2\n"),
            patch("*** Add File: beds.txt\n+LATER-BEDS\n"),
        ],
        [
            patch("*** Update File: notes.txt\n@@\n-absent\n+LATER-FAILED\n"),
            patch("*** Update File: notes.txt\n@@\n Notes\n-water daily\n+LATER-NOTE\n"),
            patch(
                "*** Update File: plan.txt\n@@\n-LATER-PLAN-2\n+LATER-PLAN-3\n"
                "*** Add File: more/summary.txt\n+LATER-SUMMARY\n"
            ),
            ToolCall("exec_command", {"cmd": "ls"}),
        ],
    ]


CALLS = {
    "claude-code": _file_tools(
        "Read", "Write", "Edit", "Bash", "file_path", "old_string", "new_string"
    ),
    "opencode": _file_tools("read", "write", "edit", "bash", "filePath", "oldString", "newString"),
    "codex": _patches(),
}


def _reply(step):
    return Reply(step) if isinstance(step, str) else Reply("", [step], reasoning="UNSEEN")


def record_session(project, cli, calls=None, seed=SEED):
    """Return the log and the final workspace. ``calls`` has the tool calls of each request."""
    calls = calls or CALLS[cli]
    replies = iter(
        reply
        for made, answer in zip(calls, ANSWERS, strict=True)
        for reply in map(_reply, [*made, answer])
    )
    project.write("conftest.py", CONFTEST)
    project.write("requests.json", json.dumps(REQUESTS))
    project.task(
        "session",
        checks=[
            {"id": "ran", "type": "file_exist", "args": {"file": "run_outputs/final/plan.txt"}}
        ],
        files={f"workspace_seed/{name}": text.encode() for name, text in seed.items()},
    )
    with ScriptedModel(lambda request: next(replies) if request.tools else "A title") as model:
        project.write(
            "agentbench.toml",
            f"""
            [models.scripted]
            protocol = "openai-chat"
            name = "m-1"
            base_url = "{model.url}"
            api_key_env = "SCRIPTED_KEY"
            """,
        )
        project.monkeypatch.setenv("SCRIPTED_KEY", model.api_key)
        run = project.run(f"--agent={cli}", "--model=scripted", "--bench-internet=off")
    run.expect(passed=1)
    assert list(replies) == []
    return run.file("logs/agent/session.log"), run.file("outputs/final")
