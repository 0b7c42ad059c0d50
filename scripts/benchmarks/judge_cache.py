"""The share of the judge's input that a provider's prompt cache could serve."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_agentbench.models.estimates import estimate_tokens
from pytest_agentbench.testing import Request, ScriptedModel, verdict

from .context import Context
from .figures import Figure
from .project import temporary_project

BUNDLED = Path(__file__).parents[2] / "benchmark_tasks"
TASKS = (
    *("freight-invoice-audit", "lab-freezer-memo", "pharmacy-recall-zh"),
    *("outage-postmortem", "uptime-service-credits", "exam-board-classifications"),
)
REPEATS = 3
SHORTEST_CACHED = 1024


def repeated_share(requests: Sequence[Request]) -> float:
    """A prefix counts only up to a cache mark, so the oracle's unchanging work never does."""
    seen: set[str] = set()
    served = total = 0
    for body in (one.body for one in requests):
        blocks, longest = body["messages"][0]["content"], 0
        for end, block in enumerate(blocks, 1):
            if "cache_control" in block:
                prefix = {**body, "messages": [{"role": "user", "content": blocks[:end]}]}
                if (key := json.dumps(prefix)) in seen:
                    longest = estimate_tokens(prefix)
                seen.add(key)
        served += longest if longest >= SHORTEST_CACHED else 0
        total += estimate_tokens(body)
    return 100 * served / total


def measure(context: Context) -> Iterator[Figure]:
    names = context.size(TASKS, quick=TASKS[:1])
    for repeats in (1, REPEATS):
        with temporary_project(context) as project, ScriptedModel(lambda r: verdict(r, 4)) as judge:
            for name in names:
                shutil.copytree(BUNDLED / name, project.root / "benchmark_tasks" / name)
            project.env |= {**judge.env, "AGENTBENCH_JUDGE_CACHE": "off"}
            options = "--agent=oracle", "--bench-judge=anthropic/j", f"--bench-repeats={repeats}"
            project.run(context.backend, *options, passes=repeats * len(names))
        name = f"{repeats} trials a task: the judge's tokens in a repeated prefix"
        yield Figure(name.replace("1 trials", "1 trial"), repeated_share(judge.requests), "%")
