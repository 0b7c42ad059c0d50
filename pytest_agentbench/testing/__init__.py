"""A scripted model, for testing agents, tasks and rubrics with no key and no network."""

from pytest_agentbench.testing.script import Failure, Refusal, Reply, Request, ToolCall, verdict
from pytest_agentbench.testing.server import ScriptedModel

__all__ = ["Failure", "Refusal", "Reply", "Request", "ScriptedModel", "ToolCall", "verdict"]
