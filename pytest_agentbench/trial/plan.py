"""What a trial is made of, before it begins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from pytest_agentbench.conditions.faults import Faults
from pytest_agentbench.conditions.noise import Noise
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Agent, Sandbox
from pytest_agentbench.models.meter import Budget
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import trial_path
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.settings import Variant


@dataclass(frozen=True)
class TrialName:
    """Which trial this is. ``path`` leads from the run directory to its folder."""

    task: str
    agent: str
    model: str | None
    noise: str
    repeat: int
    path: str
    arm: str | None = None

    @classmethod
    def of(cls, task: str, variant: Variant, item: str = "") -> TrialName:
        """The folder of an arm is named for its pytest ``item``."""
        axes = variant.agent, variant.model, variant.noise, f"r{variant.repeat}"
        return cls(task, **asdict(variant), path=trial_path(item if variant.arm else task, *axes))

    @property
    def variant(self) -> Variant:
        return Variant(self.agent, self.model, self.noise, self.repeat, self.arm)

    def error_record(self, reason: str) -> TrialRecord:
        """The record of a trial that raised, or whose worker died."""
        return TrialRecord(**asdict(self), status="error", reason=reason)


@dataclass(frozen=True)
class TrialPlan:
    """A trial's parts, as the fixtures provide them. ``notes`` go into its record."""

    bench: Bench
    name: TrialName
    task: Task
    variant: Variant
    agent: Agent
    sandbox: Sandbox
    faults: Faults
    noise: Noise
    notes: Sequence[str] = ()

    @property
    def limits(self) -> Limits:
        return self.bench.limits(self.task)

    @property
    def budget(self) -> Budget:
        return Budget(self.bench.settings.max_tokens, self.bench.settings.max_cost)

    @property
    def has_internet(self) -> bool:
        return self.bench.settings.internet and self.task.allow_internet

    @property
    def has_faults(self) -> bool:
        return self.faults.network.enabled or self.faults.tools.enabled

    @property
    def secrets(self) -> Sequence[str]:
        return [*getattr(self.agent, "secrets", ()), *self.task.host_variables.given]
