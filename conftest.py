"""A bare `pytest` runs tests/, and `pytest --agent=NAME` runs benchmark_tasks/.

This file also shows the two ways in which a project makes the benchmark its own.
"""

import pytest


class Echo:
    """An agent in Python: `pytest --agent=echo`. It hands in its prompt, and so fails."""

    name, version, needs_model = "echo", "1", False

    def bundles(self, task):
        return []

    def run(self, sandbox, job):
        return sandbox.run("cat >/outputs/prompt.txt", stdin=job.prompt, log=job.log).exit_code


def pytest_agentbench_agents():
    return {"echo": lambda version: Echo()}


@pytest.fixture
def sandbox(sandbox):
    """An override that builds on the plugin's fixture."""
    sandbox.write("/home/agent/.gitconfig", "[user]\nname = agent\nemail = agent@example.com\n")
    return sandbox
