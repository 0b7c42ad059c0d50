"""What a suite of tasks is made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path, PurePosixPath

from pytest_agentbench.authoring.review import model_written, review_status
from pytest_agentbench.authoring.validation.project import bench_for
from pytest_agentbench.checks.functions import declared
from pytest_agentbench.core.errors import TaskError

_DOCUMENTS = ("docx", "pptx", "excel", "pdf")
_SCENARIOS = {
    "coding": {"code_writing"},
    "content generation": {
        "text_generation",
        *(f"{medium}_generation_or_editing" for medium in ("image", "video", "audio")),
    },
    "document editing": {f"edit_{kind}" for kind in _DOCUMENTS},
    "document reading": {f"read_{kind}" for kind in _DOCUMENTS},
    "web retrieval": {"web_retrieval"},
}
_NONE = "(none)"

UNITS = {
    "capabilities": "tasks",
    "scenarios": "tasks",
    "scenarios_per_task": "tasks",
    "scenario_pairs": "tasks",
    "scenario_combinations": "tasks",
    "domains": "tasks",
    "check_types": "checks",
    "rubric_dimensions": "criteria",
    "artifact_types": "rubrics",
    "review_status": "tasks",
}
"""What each tally counts."""


@dataclass
class Stats:
    totals: Counter[str] = field(default_factory=Counter)
    tallies: dict[str, Counter[str]] = field(
        default_factory=lambda: {name: Counter() for name in UNITS}
    )
    broken: dict[str, str] = field(default_factory=dict)

    def ranked(self, tally: str) -> dict[str, int]:
        return dict(sorted(self.tallies[tally].items(), key=lambda pair: (-pair[1], pair[0])))


def suite_stats(task_dirs: Iterable[Path]) -> Stats:
    """A broken task adds to no figure. No code of a task's is run."""
    stats = Stats()
    for task_dir in task_dirs:
        try:
            totals, labels = _measure(task_dir)
        except TaskError as error:
            stats.broken[str(task_dir)] = str(error)
            continue
        stats.totals.update(totals)
        for name, found in labels.items():
            stats.tallies[name].update(found)
    return stats


def _measure(task_dir: Path) -> tuple[dict[str, int], dict[str, list[str]]]:
    task = bench_for(task_dir).load(task_dir)
    functions = declared(task.checks_module) if task.checks_module else []
    criteria = [criterion for rubric in task.rubrics for criterion in rubric.criteria]
    scenarios = [name for name, flags in _SCENARIOS.items() if flags & set(task.capabilities)]
    others = ["checks.py"] * len(functions) + ["tests/test.sh"] * len(task.steps)
    status = review_status(task_dir)
    totals = {
        "tasks": 1,
        "capability_flags": len(task.capabilities),
        "checks": len(task.checks) + len(functions) + len(task.steps),
        "rubrics": len(task.rubrics),
        "criteria": len(criteria),
        "unreviewed_drafts": 0 if status == "accepted" else len(model_written(task_dir)),
    }
    return totals, {
        "capabilities": list(task.capabilities) or [_NONE],
        "scenarios": scenarios or [_NONE],
        "scenarios_per_task": [str(len(scenarios))],
        "scenario_pairs": [" + ".join(pair) for pair in combinations(scenarios, 2)],
        "scenario_combinations": [" + ".join(scenarios) or _NONE],
        "domains": [task.domain or _NONE],
        "check_types": [*(check.type for check in task.checks), *others],
        "rubric_dimensions": [criterion.dimension or _NONE for criterion in criteria],
        "artifact_types": [
            rubric.artifact_type or PurePosixPath(rubric.output_file).suffix[1:].lower() or _NONE
            for rubric in task.rubrics
        ],
        "review_status": [status],
    }
