"""Hermes Agent."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts, model_facts
from pytest_agentbench.agents.runtimes import python_application, ripgrep
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_SMALLEST_CONTEXT = 64_000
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
_SIDE_CALLS = ("compression", "vision", "web_extract")
# It takes the prompt only as an argument, and the system limits an argument's size. It puts the
# folder of argv[0] on its shell's PATH, and in this mode it would switch its own log off and
# ignore the configured effort.
_LAUNCHER = f"""
import functools, logging, os, sys
os.mkdir("/logs/hermes")
os.symlink("/logs/hermes", "{_HOME}/logs")
logging.disable = lambda level=None: None
prompt, effort = sys.stdin.buffer.read().decode(), sys.argv[1]
sys.argv = [sys.prefix + "/commands/hermes", "--yolo", "--usage-file={_USAGE}", "-z", prompt]
from hermes_cli.main import main
if effort:
    os.environ["HERMES_YOLO_MODE"] = "1"  # It is read on import, which now precedes the flags.
    from hermes_constants import parse_reasoning_effort
    from run_agent import AIAgent
    reasoning = parse_reasoning_effort(effort)
    AIAgent.__init__ = functools.partialmethod(AIAgent.__init__, reasoning_config=reasoning)
sys.exit(main())
"""


class Hermes:
    name = "hermes"
    needs_model = True
    told: ModelFacts | None = None

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "0.19.0"
        self._package = python_application("hermes-agent", self.version, "hermes", "anthropic")

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return self._package, ripgrep()

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        told = self.told = model_facts(job.endpoint, self.name, _SMALLEST_CONTEXT)
        provider = {
            "base_url": f"{job.endpoint.url}/v1",
            "key_env": "BENCH_API_KEY",
            "api_mode": _MODES[job.endpoint.protocol],
        }
        traits = {"context_length": told.context, "max_tokens": told.output}
        if not told.as_recorded:
            traits["supports_vision"] = told.images
        # Chat Completions allows no picture in a tool's result, so there it asks in a side call.
        pictures = "text" if job.endpoint.protocol == "openai-chat" else "auto"
        config = {
            "model": {"provider": "custom:bench", "default": job.endpoint.model, **traits},
            "agent": {"image_input_mode": pictures},
            "auxiliary": {call: {"timeout": WAIT_SECONDS} for call in _SIDE_CALLS},
            "providers": {"bench": provider},
            "terminal": {"backend": "local", "cwd": "/workspace"},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        sandbox.write(f"{_HOME}/config.yaml", json.dumps(config, ensure_ascii=False))
        env = {"HERMES_HOME": _HOME, "BENCH_API_KEY": job.endpoint.token}
        env |= {f"HERMES_{wait}": str(WAIT_SECONDS) for wait in _WAITS}
        command = [f"{self._package.target}/bin/python", "-I", "-c", _LAUNCHER, told.effort or ""]
        status = sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code
        # It exits with 0 whenever it has something to print, even an error.
        gave_up = ["grep", "-qE", '"failed": true|"completed": false', _USAGE]
        return status or int(sandbox.run(gave_up).exit_code == 0)
