"""A task, as collection leaves it: frozen and valid."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_agentbench.core.containers import Build, Container, Step
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import McpServer
from pytest_agentbench.tasks.network_faults import NetworkFaults
from pytest_agentbench.tasks.tool_faults import ToolFaults
from pytest_agentbench.tasks.variables import HostVariables


@dataclass(frozen=True)
class Check:
    """One entry of checks.yaml.

    ``id`` is unique in its task. ``type`` has no ``evaluate_`` prefix, and ``args`` also holds
    the arguments that the file gave beside ``type``.
    """

    id: str
    type: str
    args: Mapping[str, Any]
    description: str = ""
    testbed_dir: str = ""

    @property
    def required(self) -> bool:
        """Whether a failure in any trial fails the gate."""
        return str(self.args.get("required")).lower() in ("true", "yes")


@dataclass(frozen=True)
class Criterion:
    id: str
    description: str
    weight: float = 1.0
    dimension: str = ""
    evidence_required: str = ""
    levels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Reference:
    """A file or folder for the judge: ``path`` starts at the task, and ``name`` is its label."""

    path: str
    name: str


@dataclass(frozen=True)
class Rubric:
    """How to judge one artifact. ``output_file`` starts with one of the run's folders."""

    id: str
    output_file: str
    criteria: tuple[Criterion, ...]
    artifact_type: str = ""
    references: tuple[Reference, ...] = ()


@dataclass(frozen=True)
class UserMessage:
    """``files`` are added to the workspace with it: each a path there, and a file or folder."""

    text: str
    files: tuple[tuple[str, Path], ...] = ()


@dataclass(frozen=True)
class User:
    """A user.yaml: the ``turns`` after the instruction, or a ``goal`` for a model to pursue."""

    turns: tuple[UserMessage, ...] = ()
    goal: str | None = None
    knows: tuple[str, ...] = ()
    persona: str = ""
    max_turns: int = 10


@dataclass(frozen=True)
class Service:
    """A server in a sandbox of its own. ``mcp`` is the path at which it speaks MCP.

    One with a ``container`` runs as that says, and has no command or port here.
    """

    name: str
    command: str
    port: int
    files: Path | None = None
    install: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    image: str | None = None
    mcp: str | None = None
    start_seconds: float = 60
    container: Container | None = None


@dataclass(frozen=True)
class Task:
    """With a ``container`` and ``steps``, it brings its own system and verifier.

    ``build`` only makes the image for our usual sandbox. ``unsupported`` says why it is skipped.
    ``solution_env`` may still name variables of the host, which only the oracle needs.
    """

    name: str
    path: Path
    instruction: str
    checks: tuple[Check, ...] = ()
    rubrics: tuple[Rubric, ...] = ()
    limits: Limits = field(default_factory=Limits)
    allow_internet: bool = True
    allow_package_install: bool = True
    image: str | None = None
    missing_tools: tuple[str, ...] = ()
    noise_exclude: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    capabilities: tuple[str, ...] = ()
    difficulty: str | None = None
    domain: str | None = None
    seed_dir: Path | None = None
    chat_history: Path | None = None
    checks_module: Path | None = None
    solution_dir: Path | None = None
    web_dir: Path | None = None
    network_faults: NetworkFaults = field(default_factory=lambda: NetworkFaults(enabled=False))
    tool_faults: ToolFaults = field(default_factory=lambda: ToolFaults(False, 0, {}))
    warnings: tuple[str, ...] = ()
    preamble: str | None = None
    user: User | None = None
    services: tuple[Service, ...] = ()
    setup: Path | None = None
    build: Build | None = None
    container: Container | None = None
    steps: tuple[Step, ...] = ()
    scores_last_step: bool = False
    mcp: Mapping[str, McpServer] = field(default_factory=dict)
    skills_dir: str | None = None
    solution_env: Mapping[str, str] = field(default_factory=dict)
    host_variables: HostVariables = field(default_factory=HostVariables, compare=False)
    unsupported: tuple[str, ...] = ()
    pass_at: float | None = None

    @property
    def has_solution(self) -> bool:
        return bool(self.solution_dir or any(step.solution for step in self.steps))

    @property
    def keywords(self) -> tuple[str, ...]:
        """What ``-k`` matches, besides the name."""
        words = (*self.tags, *self.capabilities, self.difficulty, self.domain)
        return tuple(word for word in words if word)
