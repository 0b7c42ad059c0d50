"""What the user asked of a run, and the trials that follow from it."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_agentbench.conditions import CURRENT
from pytest_agentbench.results.record import TrialRecord


@dataclass(frozen=True)
class Settings:
    """Only with ``asks_for_faults`` does a task that brings its own container meet any."""

    agents: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    noise: tuple[str, ...] = ("normal",)
    repeats: int = 1
    judge: str | None = None
    judge_repeats: int = 1
    sandbox: str = "auto"
    image: str | None = None
    internet: bool = True
    faults: bool = True
    seed: int | None = None
    timeout: float | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    run_cost: float | None = None
    regrade: str | None = None
    replay: str | None = None
    replay_mode: str = "order"
    user: str | None = None
    asks_for_faults: bool = False
    conditions: int = CURRENT
    only_repeat: int | None = None
    only_arm: str | None = None
    in_rounds: bool = False
    """With --bench-repeats=auto, for which ``repeats`` is the ceiling."""
    last_round: int | None = None
    """After which such a run was settled."""
    shard: str | None = None

    @property
    def repeat_numbers(self) -> list[int]:
        return [self.only_repeat] if self.only_repeat else list(range(1, self.repeats + 1))


@dataclass(frozen=True)
class Variant:
    """What tells the trials of one task apart. ``arm`` is the id of a project's own parameters."""

    agent: str
    model: str | None = None
    noise: str = "normal"
    repeat: int = 1
    arm: str | None = None

    @classmethod
    def of(cls, record: TrialRecord) -> Variant:
        return cls(record.agent, record.model, record.noise, record.repeat, record.arm)


def name_variants(variants: list[Variant]) -> dict[str, Variant]:
    """Name each by the axes that vary, so that ``-k code`` does not match every opencode trial."""
    rows = [(one.agent, one.model, one.noise, f"r{one.repeat}") for one in variants]
    varies = [len(set(column) - {None}) > 1 for column in zip(*rows, strict=True)]
    names = (
        [word for word, shown in zip(row, varies, strict=True) if shown and word] for row in rows
    )
    return {
        "-".join(filter(None, [*words, variant.arm])): variant
        for words, variant in zip(names, variants, strict=True)
    }
