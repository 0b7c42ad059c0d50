"""The names that the package offers."""

from pytest_agentbench.artifacts.reader import Document, Reader, Unreadable
from pytest_agentbench.checks.functions import required
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import CheckType
from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Noise
from pytest_agentbench.core.errors import BenchError, TaskError
from pytest_agentbench.core.protocols import (
    Agent,
    Audit,
    Backend,
    Bundle,
    Completed,
    Endpoint,
    Job,
    ModelTraits,
    Sandbox,
    SandboxSpec,
    Stopped,
    Store,
    System,
)
from pytest_agentbench.tasks.discovery import TaskFormat
from pytest_agentbench.tasks.loader import load_task
from pytest_agentbench.tasks.model import Check, Task
from pytest_agentbench.tasks.network_faults import HttpFault, NetworkFault, NetworkFaults
from pytest_agentbench.tasks.tool_faults import ToolFault, ToolFaults

__all__ = [
    "Agent",
    "Audit",
    "Backend",
    "BenchError",
    "Bundle",
    "Check",
    "CheckType",
    "Completed",
    "Document",
    "Endpoint",
    "Faults",
    "HttpFault",
    "Job",
    "ModelTraits",
    "NetworkFault",
    "NetworkFaults",
    "Noise",
    "Reader",
    "Sandbox",
    "SandboxSpec",
    "Stopped",
    "Store",
    "System",
    "Task",
    "TaskError",
    "TaskFormat",
    "ToolFault",
    "ToolFaults",
    "Trial",
    "Unreadable",
    "load_task",
    "required",
]
