"""Claude Code."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress

from pytest_agentbench.agents.runtimes import WAIT_SECONDS, npm_package
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_WAITS = ("API_TIMEOUT_MS", "CLAUDE_STREAM_IDLE_TIMEOUT_MS", "CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS")
# Otherwise it asks its maker about each host before it fetches a page.
_SETTINGS = '{"skipWebFetchPreflight": true}'


class ClaudeCode:
    name = "claude-code"
    needs_model = True

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "2.1.212"
        self._package = npm_package("@anthropic-ai/claude-code", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return (self._package,)

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        model = job.endpoint.model
        env = {
            "ANTHROPIC_BASE_URL": job.endpoint.url,
            "ANTHROPIC_API_KEY": job.endpoint.token,
            "CLAUDE_CODE_SUBAGENT_MODEL": model,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "API_FORCE_IDLE_TIMEOUT": "0",
            "CLAUDE_ENABLE_BYTE_WATCHDOG": "0",
            **dict.fromkeys(_WAITS, str(WAIT_SECONDS * 1000)),
            **{f"ANTHROPIC_DEFAULT_{size}_MODEL": model for size in ("HAIKU", "SONNET", "OPUS")},
        }
        command = [f"{self._package.target}/bin/claude", "--print", f"--model={model}"]
        command += ["--output-format=stream-json", "--verbose", "--dangerously-skip-permissions"]
        command += ["--settings", _SETTINGS]
        done = sandbox.run(command, stdin=job.prompt, env=env, log=job.log)
        if failure := _failure(done.stdout):
            job.log(f"{failure}\n".encode(errors="replace"))
            return done.exit_code or 1
        return done.exit_code


def _failure(events: str) -> str | None:
    """What the last result says, if it is an error. Its ``subtype`` may still be success."""
    for line in reversed(events.split("\n")):
        with suppress(ValueError):
            event = json.loads(line)
            if isinstance(event, dict) and event.get("type") == "result":
                said = event.get("result") or event.get("subtype")
                return str(said) if event.get("is_error") else None
    return None
