"""A trial's first phase: its random seeds, and the distractors in its workspace."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.conditions.noise import Manifest, make_distractors
from pytest_agentbench.core.files import write_json
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.trial.plan import TrialPlan


@dataclass(frozen=True)
class Conditions:
    """The seeds of the faults and the noise, and the distractors that were added."""

    seeds: dict[str, int]
    distractors: Manifest


def prepare(plan: TrialPlan, folder: Path) -> Conditions:
    task, repeat = plan.task, plan.variant.repeat
    seed = derive(plan.noise.seed or 0, task.name, repeat, "noise")
    with Scratch(large=True) as scratch:
        distractors = make_distractors(task, plan.noise.level, seed, scratch)
        if os.listdir(scratch):
            plan.sandbox.upload(scratch, "/workspace")
    write_json(folder / "logs/noise.json", distractors.to_json())
    return Conditions({**plan.faults.seeds(task.name, repeat), "noise": seed}, distractors)
