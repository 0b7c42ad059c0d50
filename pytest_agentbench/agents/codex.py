"""Codex."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_agentbench.agents.cli import MCP_START_SECONDS, Cli
from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts
from pytest_agentbench.agents.runtimes import npm_package
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, McpServer, Sandbox
from pytest_agentbench.tasks.model import Task


class Codex(Cli):
    name = "codex"
    pinned = "0.177.3"
    smallest_context = 16_000
    instructions = ".codex/AGENTS.md"
    skills = ".agents/skills"
    mcp_transports = "stdio", "streamable-http"

    @property
    def _package(self) -> Bundle:
        return npm_package("@openai/codex", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return (self._package,)

    def _take_turn(self, sandbox: Sandbox, job: Job, endpoint: Endpoint, told: ModelFacts) -> int:
        defaults = {
            "model_context_window": told.context,
            "check_for_update_on_startup": False,
            "web_search": "disabled",
            "analytics.enabled": False,
            "features.plugins": False,
            **({"model_reasoning_effort": told.effort} if told.effort else {}),
        }
        own = dict(_flat(self._tuning.settings(".codex/config.toml", tomllib.loads)))
        provider = {
            "name": "bench",
            "base_url": f"{endpoint.url}/v1",
            "env_key": "BENCH_API_KEY",
            "wire_api": "responses",
            "stream_idle_timeout_ms": WAIT_SECONDS * 1000,
        }
        settings = {
            **{key: value for key, value in defaults.items() if key not in own},
            "model": endpoint.model,
            "model_provider": "bench",
            "model_providers.bench": provider,
            "mcp_servers": {name: _server(one) for name, one in job.mcp.items()},
        }
        command = [f"{self._package.target}/bin/codex", "exec", "--json", "--skip-git-repo-check"]
        command += ["--dangerously-bypass-approvals-and-sandbox", f"--cd={job.workdir}"]
        command += [f"--config={k}={json.dumps(v, ensure_ascii=False)}" for k, v in _flat(settings)]
        env = {"BENCH_API_KEY": endpoint.token}
        last = ["resume", "--last", "-"] if job.earlier else ["-"]
        return self._launch(sandbox, job, command, env, last).exit_code


def _server(server: McpServer) -> dict[str, object]:
    """Unless a server is required, the first request does not wait for its tools."""
    common = {"required": True, "startup_timeout_sec": MCP_START_SECONDS}
    if server.url:
        return {**common, "url": server.url, "http_headers": server.headers}
    return {**common, "command": server.command[0], "args": server.command[1:], "env": server.env}


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
