"""The user's own agent: an [agents.NAME] table of agentbench.toml."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property

from pytest_agentbench.agents.table import AgentTable
from pytest_agentbench.core.protocols import Bundle, Endpoint, Job, Sandbox
from pytest_agentbench.tasks.model import Task


def model_variables(endpoint: Endpoint, url: str) -> dict[str, str]:
    stated = {
        f"AGENTBENCH_MODEL_{name.upper()}": str(value).lower()
        for name, value in asdict(endpoint.traits).items()
        if value is not None
    }
    return {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": endpoint.token,
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": endpoint.token,
        "AGENTBENCH_MODEL": endpoint.model,
        **stated,
    }


def conversation_variables(sandbox: Sandbox, job: Job) -> dict[str, str]:
    """After the first turn, this also writes the file that one of them names."""
    urls = {name: server.url for name, server in job.mcp.items() if server.url}
    variables = {"AGENTBENCH_TURN": str(job.turn)}
    if urls:
        variables["AGENTBENCH_MCP_SERVERS"] = json.dumps(urls)
    if job.mcp:
        servers = {name: server.to_json() for name, server in job.mcp.items()}
        variables["AGENTBENCH_MCP_CONFIG"] = json.dumps({"mcpServers": servers})
    if job.task.skills_dir:
        variables["AGENTBENCH_SKILLS_DIR"] = job.task.skills_dir
    for name, url in urls.items():
        variables[f"AGENTBENCH_MCP_{name.upper().replace('-', '_')}"] = url
    if job.earlier:
        variables["AGENTBENCH_CONVERSATION"] = file = f"{job.home}/.agentbench/conversation.json"
        sandbox.write(file, json.dumps(earlier_messages(job)))
    return variables


def earlier_messages(job: Job) -> list[dict[str, str]]:
    """In the form of Chat Completions."""
    return [
        {"role": role, "content": text}
        for turn in job.earlier
        for role, text in zip(("user", "assistant"), turn, strict=True)
    ]


class TableAgent:
    """What any agent has that an [agents.NAME] table describes."""

    def __init__(self, table: AgentTable) -> None:
        self.name = table.name
        self.image: str | None = table.settings.get("image")
        self.own_preamble = table.preamble
        self.other_models: Mapping[str, str] = table.settings.get("models", {})
        self.needs_model = bool(self.other_models)
        self._table = table

    @cached_property
    def version(self) -> str:
        return self._table.version

    @property
    def first_release_version(self) -> str:
        return self._table.first_release_version

    @property
    def secrets(self) -> Sequence[str]:
        return list(self._table.passed.values())

    def bundles(self, task: Task) -> Sequence[Bundle]:
        _ = self.secrets
        return self._table.bundles(task)


class CommandAgent(TableAgent):
    def run(self, sandbox: Sandbox, job: Job) -> int:
        env = self._table.env | conversation_variables(sandbox, job)
        if job.endpoint:
            env |= model_variables(job.endpoint, job.endpoint.url)
        command = self._table.settings["command"]
        return sandbox.run(command, stdin=job.prompt, env=env, log=job.log).exit_code

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        return self.run(sandbox, job)
