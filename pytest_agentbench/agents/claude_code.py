"""Claude Code."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_agentbench.agents.runtimes import npm_package
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task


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
            **{f"ANTHROPIC_DEFAULT_{size}_MODEL": model for size in ("HAIKU", "SONNET", "OPUS")},
        }
        command = [f"{self._package.target}/bin/claude", "--print", f"--model={model}"]
        command += ["--output-format=stream-json", "--verbose", "--dangerously-skip-permissions"]
        return sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code
