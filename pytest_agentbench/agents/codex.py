"""Codex."""

from __future__ import annotations

import json
from collections.abc import Sequence

from pytest_agentbench.agents.model_facts import WAIT_SECONDS, ModelFacts, model_facts
from pytest_agentbench.agents.runtimes import npm_package
from pytest_agentbench.core.protocols import Bundle, Job, Sandbox
from pytest_agentbench.tasks.model import Task

_SMALLEST_CONTEXT = 16_000


class Codex:
    name = "codex"
    needs_model = True
    told: ModelFacts | None = None

    def __init__(self, version: str | None = None) -> None:
        self.version = version or "0.177.3"
        self._package = npm_package("@openai/codex", self.version)

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return (self._package,)

    def run(self, sandbox: Sandbox, job: Job) -> int:
        assert job.endpoint
        told = self.told = model_facts(job.endpoint, self.name, _SMALLEST_CONTEXT)
        settings = {
            "model": job.endpoint.model,
            "model_context_window": told.context,
            "model_provider": "bench",
            "check_for_update_on_startup": False,
            "web_search": "disabled",
            "analytics.enabled": False,
            "features.plugins": False,
            "model_providers.bench.name": "bench",
            "model_providers.bench.base_url": f"{job.endpoint.url}/v1",
            "model_providers.bench.env_key": "BENCH_API_KEY",
            "model_providers.bench.wire_api": "responses",
            "model_providers.bench.stream_idle_timeout_ms": WAIT_SECONDS * 1000,
        }
        if told.effort:
            settings["model_reasoning_effort"] = told.effort
        lines = (f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in settings.items())
        sandbox.write("/home/agent/.codex/config.toml", "".join(lines))
        command = [f"{self._package.target}/bin/codex", "exec", "--json", "--skip-git-repo-check"]
        command += ["--dangerously-bypass-approvals-and-sandbox", "--cd=/workspace", "-"]
        env = {"BENCH_API_KEY": job.endpoint.token}
        return sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code
