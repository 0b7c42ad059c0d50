"""Hermes Agent."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.runtimes import (
    CONTEXT_TOKENS,
    OUTPUT_TOKENS,
    WAIT_SECONDS,
    python_application,
    ripgrep,
)
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_HOME = "/home/agent/.hermes"
_USAGE = f"{_HOME}/usage.json"
_MODES = {
    "openai-chat": "chat_completions",
    "openai-responses": "codex_responses",
    "anthropic": "anthropic_messages",
}
_WAITS = (
    "API_TIMEOUT",
    "API_CALL_STALE_TIMEOUT",
    "STREAM_READ_TIMEOUT",
    "STREAM_STALE_TIMEOUT",
    "CODEX_TTFB_TIMEOUT_SECONDS",
    "CODEX_EVENT_STALE_TIMEOUT_SECONDS",
)
# It takes the prompt only as an argument, and the system limits an argument's size. It puts the
# folder of argv[0] on its shell's PATH, and in this mode it would switch its own log off.
_LAUNCHER = f"""
import logging, os, sys
os.mkdir("/logs/hermes")
os.symlink("/logs/hermes", "{_HOME}/logs")
logging.disable = lambda level=None: None
prompt = sys.stdin.buffer.read().decode()
sys.argv = [sys.prefix + "/commands/hermes", "--yolo", "--usage-file={_USAGE}", "-z", prompt]
from hermes_cli.main import main
sys.exit(main())
"""


class Hermes:
    name = "hermes"
    needs_model = True

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "0.19.0"
        self._package = python_application("hermes-agent", self.version, "hermes", "anthropic")

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        provider = {
            "base_url": f"{job.endpoint.url}/v1",
            "key_env": "BENCH_API_KEY",
            "api_mode": _MODES[job.endpoint.protocol],
        }
        limits = {"context_length": CONTEXT_TOKENS, "max_tokens": OUTPUT_TOKENS}
        config = {
            "model": {"provider": "custom:bench", "default": job.endpoint.model, **limits},
            "providers": {"bench": provider},
            "terminal": {"backend": "local", "cwd": "/workspace"},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        sandbox.write(f"{_HOME}/config.yaml", json.dumps(config, ensure_ascii=False))
        env = {"HERMES_HOME": _HOME, "BENCH_API_KEY": job.endpoint.token}
        env |= {f"HERMES_{wait}": str(WAIT_SECONDS) for wait in _WAITS}
        command = [f"{self._package.target}/bin/python", "-I", "-c", _LAUNCHER]
        status = sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code
        # It exits with 0 whenever it has something to print, even an error.
        gave_up = ["grep", "-qE", '"failed": true|"completed": false', _USAGE]
        return status or int(sandbox.run(gave_up).exit_code == 0)
