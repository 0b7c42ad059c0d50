"""Hermes Agent."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.runtimes import python_application, ripgrep
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_HOME = "/home/agent/.hermes"
_USAGE = f"{_HOME}/usage.json"
_MODES = {
    "openai-chat": "chat_completions",
    "openai-responses": "codex_responses",
    "anthropic": "anthropic_messages",
}
# It takes the prompt only as an argument, and a real one has a size limit.
_LAUNCHER = f"""
import sys
sys.argv = ["hermes", "--yolo", "--usage-file={_USAGE}", "-z", sys.stdin.buffer.read().decode()]
from hermes_cli.main import main
sys.exit(main())
"""


class Hermes:
    name = "hermes"
    needs_model = True

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "0.19.0"
        self._package = python_application("hermes-agent", self.version, "anthropic")

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        provider = {
            "base_url": f"{job.endpoint.url}/v1",
            "key_env": "BENCH_API_KEY",
            "api_mode": _MODES[job.endpoint.protocol],
        }
        limits = {"context_length": 200_000, "max_tokens": 32_000}
        config = {
            "model": {"provider": "custom:bench", "default": job.endpoint.model, **limits},
            "providers": {"bench": provider},
            "terminal": {"backend": "local", "cwd": "/workspace"},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        sandbox.write(f"{_HOME}/config.yaml", json.dumps(config, ensure_ascii=False))
        env = {"HERMES_HOME": _HOME, "BENCH_API_KEY": job.endpoint.token}
        command = [f"{self._package.target}/bin/python", "-I", "-c", _LAUNCHER]
        return sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code
