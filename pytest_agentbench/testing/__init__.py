"""A scripted model, for testing agents, tasks and rubrics with no key and no network."""

from pytest_agentbench.testing.script import Failure, Reply, Request, ToolCall, verdict
from pytest_agentbench.testing.server import ScriptedModel

__all__ = ["Failure", "Reply", "Request", "ScriptedModel", "ToolCall", "verdict"]
