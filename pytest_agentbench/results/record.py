"""The record of one trial, which is also the format of trial.json."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

FORMAT = 1

Status = Literal["finished", "agent_failed", "timeout", "over_budget", "diverged", "error"]
CheckStatus = Literal["passed", "failed", "skipped", "error"]
ArtifactStatus = Literal["judged", "missing", "unreadable", "unsupported", "error"]


@dataclass(frozen=True)
class CheckResult:
    id: str
    status: CheckStatus
    detail: str = ""
    required: bool = False


@dataclass(frozen=True)
class Tokens:
    """``input`` includes ``cached`` (read from the cache) and ``cache_write``."""

    input: int = 0
    cached: int = 0
    output: int = 0
    total: int = 0
    cache_write: int = 0

    def __add__(self, other: Tokens) -> Tokens:
        return Tokens(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass(frozen=True)
class ModelUsage:
    """The calls to one model. ``name`` is what the endpoint calls the model."""

    name: str
    calls: int
    tokens: Tokens
    cost: float | None


@dataclass(frozen=True)
class CriterionVerdict:
    """``level`` is the median over repeats; ``levels`` has each one, None for cannot_assess."""

    id: str
    weight: float
    level: float
    levels: list[int | None]
    evidence: str
    description: str = ""
    level_wording: str = ""


@dataclass(frozen=True)
class ArtifactVerdict:
    """``score`` is 0 when missing or unreadable, and None when unsupported or an error."""

    id: str
    file: str
    status: ArtifactStatus
    score: float | None
    detail: str = ""
    criteria: list[CriterionVerdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class TrialRecord:
    task: str
    agent: str
    model: str | None
    noise: str
    repeat: int
    arm: str | None = None
    path: str
    status: Status
    reason: str | None = None
    checks: list[CheckResult] = field(default_factory=list)
    complete: bool | None = None
    partial: float | None = None
    judge: float | None = None
    final: float | None = None
    rewards: dict[str, float] | None = None
    pass_at: float | None = None
    judge_model: str | None = None
    judge_note: str | None = None
    artifacts: list[ArtifactVerdict] = field(default_factory=list)
    seconds: float | None = None
    tokens: Tokens = field(default_factory=Tokens)
    cost: float | None = None
    model_calls: int = 0
    estimated_calls: int = 0
    model_seconds: float = 0.0
    usage_by_model: dict[str, ModelUsage] = field(default_factory=dict)
    reused_tokens: int | None = None
    model_settings: dict[str, Any] = field(default_factory=dict)
    turns: int = 1
    user: ModelUsage | None = None
    judge_tokens: Tokens = field(default_factory=Tokens)
    judge_cost: float | None = None
    judge_calls: int = 0
    judge_estimated_calls: int = 0
    notes: list[str] = field(default_factory=list)
    log_tail: str | None = None
    last_faults: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    distractors: list[str] = field(default_factory=list)
    replayed: bool = False
    agent_status: Status | None = None
    agent_reason: str | None = None
    instruction_digest: str | None = None
    capabilities: list[str] = field(default_factory=list)
    domain: str | None = None
    task_path: str | None = None
    task_digest: str | None = None
    task_aliases: list[str] = field(default_factory=list)
    task_files: dict[str, str] = field(default_factory=dict)
    seeds: dict[str, int] = field(default_factory=dict)
    sandbox: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    faults: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def agent_label(self) -> str:
        """The agent's name, and its arm where that says more."""
        is_plain = self.arm in (None, self.agent, self.noise)
        return self.agent if is_plain else f"{self.agent}[{self.arm}]"

    @property
    def judge_failed(self) -> bool:
        return any(artifact.status == "error" for artifact in self.artifacts)

    @property
    def agent_is_done(self) -> bool:
        """Whether the agent had its turn, and what it left is saved."""
        return self.agent_status not in (None, "error")

    @property
    def can_be_kept(self) -> bool:
        """A task's own verifier needs the agent's container, so its error costs the whole trial."""
        return self.agent_is_done and not (self.status == "error" and self.rewards is not None)

    def with_note(self, note: str) -> TrialRecord:
        return replace(self, notes=[*self.notes, note])

    def ungraded(self) -> TrialRecord:
        """The record as it was when the agent's files had been collected."""
        ending = self.agent_status, self.agent_reason
        status, reason = ending if self.agent_status else (self.status, self.reason)
        scores = ("complete", "partial", "judge", "final", "judge_model", "judge_note")
        cleared: dict[str, Any] = {**dict.fromkeys(scores), "status": status, "reason": reason}
        cleared |= {"judge_cost": None, "judge_calls": 0, "judge_estimated_calls": 0}
        return replace(self, checks=[], artifacts=[], judge_tokens=Tokens(), **cleared)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for check in fields["checks"]:
            if not check["required"]:
                del check["required"]
        return fields
