"""Giving this process its role in a run that names an agent."""

from __future__ import annotations

import pytest

from pytest_agentbench.plugin.connection.setup import WorkerSetup
from pytest_agentbench.plugin.left_out import LeftOut
from pytest_agentbench.plugin.sharding import ShardSelection
from pytest_agentbench.plugin.state import usage_errors


@usage_errors()
def start(config: pytest.Config) -> None:
    """Each role loads only its own code, and registers TrialHooks to run the trials."""
    if config.option.bench_validate:
        from pytest_agentbench.plugin.validation import Validation

        config.pluginmanager.register(Validation(config))
        return
    if config.option.bench_shell is not None:
        from pytest_agentbench.plugin.shell import Shell

        config.pluginmanager.register(Shell(config))
        return
    config.pluginmanager.register(left_out := LeftOut(config))
    config.pluginmanager.register(ShardSelection())
    if setup := WorkerSetup.received(config):
        from pytest_agentbench.plugin.worker.session import Worker

        config.pluginmanager.register(Worker(config, setup))
    else:
        from pytest_agentbench.plugin.controller.startup import start_controller

        start_controller(config, left_out)
