"""Registers the built-in agents, and finds an agent by what the user typed."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from pytest_agentbench.agents.baselines import Noop, Oracle
from pytest_agentbench.agents.claude_code import ClaudeCode
from pytest_agentbench.agents.cli import Cli
from pytest_agentbench.agents.codex import Codex
from pytest_agentbench.agents.command import CommandAgent
from pytest_agentbench.agents.hermes import Hermes
from pytest_agentbench.agents.openclaw import OpenClaw
from pytest_agentbench.agents.opencode import OpenCode
from pytest_agentbench.agents.react import React
from pytest_agentbench.agents.stepper import StepAgent
from pytest_agentbench.agents.table import AgentTable
from pytest_agentbench.agents.tuned import TunedCli
from pytest_agentbench.core.config import FILE_NAME, Config
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.hookspecs import hookimpl
from pytest_agentbench.core.protocols import Agent

Factories = Mapping[str, Callable[[str | None], Agent]]
_CLIS: dict[str, type[Cli]] = {
    one.name: one for one in (ClaudeCode, Codex, Hermes, OpenClaw, OpenCode)
}


@hookimpl(trylast=True)
def pytest_agentbench_agents() -> Factories:
    return {**_CLIS, "react": React, "oracle": Oracle, "noop": Noop}


def find_agent(
    label: str, factories: Factories, config: Config, tables: dict[str, AgentTable]
) -> Agent:
    """``tables`` keeps those that have been read."""
    name, _, version = label.partition("@")
    if name in config.agents:
        if version:
            raise ConfigError(f"agent {name!r} comes from {FILE_NAME}. Leave out @{version}.")
        if name not in tables:
            tables[name] = AgentTable(name, config.agents[name], config.root)
        if "extends" in (table := tables[name]).settings:
            return TunedCli(table, _CLIS)
        return StepAgent(table) if table.settings.get("protocol") == "step" else CommandAgent(table)
    if name in factories:
        return factories[name](version or None)
    known = sorted({*factories, *config.agents})
    raise ConfigError(
        f"unknown agent {name!r}.{did_you_mean(name, known)} Choose from {', '.join(known)}, "
        f"or add [agents.{name}] to {FILE_NAME}."
    )
