"""A built-in CLI with a user's instructions, skills, settings, arguments and MCP servers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from pytest_agentbench.agents.cli import Cli, Tuning
from pytest_agentbench.agents.command import TableAgent
from pytest_agentbench.agents.model_facts import ModelFacts
from pytest_agentbench.agents.table import AgentTable
from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.protocols import Bundle, Job, McpServer, Sandbox
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import find, read_text


class TunedCli(TableAgent):
    def __init__(self, table: AgentTable, clis: Mapping[str, type[Cli]]) -> None:
        super().__init__(table)
        self.needs_model = True
        name, _, version = table.settings["extends"].partition("@")
        if name not in clis:
            raise ConfigError(
                f"agents.{table.name}.extends in {FILE_NAME} must be one of {', '.join(clis)}, "
                f"not {name!r}.{did_you_mean(name, clis)}"
            )
        self._kind, self._cli_version = clis[name], version or clis[name].pinned

    @property
    def mcp_transports(self) -> Sequence[str]:
        return self._cli.mcp_transports

    @cached_property
    def version(self) -> str:
        return f"{self._cli_version}+{self._table.version}"

    @property
    def told(self) -> ModelFacts | None:
        return self._cli.told

    def bundles(self, task: Task) -> Sequence[Bundle]:
        return [*self._cli.bundles(task), *super().bundles(task)]

    def run(self, sandbox: Sandbox, job: Job) -> int:
        if (home := self._table.home) and job.turn == 1:
            if (skills := home.folder / "skills").is_dir():
                sandbox.upload(skills, f"{job.home}/{self._kind.skills}", home.skips)
            sandbox.upload(home.folder, job.home, home.skips)
            if (place := self._kind.instructions) and self._instructions:
                own = home.folder / place
                both = [self._instructions, *([read_text(own)] if own.is_file() else [])]
                sandbox.write(f"{job.home}/{place}", "\n\n".join(dict.fromkeys(both)))
        return self.resume(sandbox, job)

    def resume(self, sandbox: Sandbox, job: Job) -> int:
        servers = self._table.settings.get("mcp", {})
        mcp = {name: _server(one, self._table.env) for name, one in servers.items()}
        return self._cli.run(sandbox, replace(job, mcp={**mcp, **job.mcp}))

    @cached_property
    def _instructions(self) -> str:
        """From the top of the profile, where no CLI would look for them."""
        home = self._table.home
        file = find(home.folder, "AGENTS.md", "CLAUDE.md") if home else None
        return read_text(file) if file else ""

    @cached_property
    def _cli(self) -> Cli:
        table = self._table
        home = table.home.folder if table.home else None
        tuning = Tuning(home, table.settings.get("args", ()), table.env, self._instructions)
        return self._kind(self._cli_version, tuning)


def _server(table: Mapping[str, Any], env: Mapping[str, str]) -> McpServer:
    if "url" in table:
        return McpServer(url=table["url"], headers=table.get("headers", {}))
    if isinstance(command := table["command"], str):
        command = [command] if "args" in table else ["bash", "-c", command]
    # Most CLIs start a server with few variables, so it is handed the agent's own.
    return McpServer((*command, *table.get("args", ())), {**env, **table.get("env", {})})
