"""The faults that struck an agent just before it ended."""

from __future__ import annotations

import json
from pathlib import Path

from pytest_agentbench.results.steps import strike_in

_SECONDS = 10
_MOST = 5


def last_faults(logs: Path, ended: float) -> list[str]:
    """``ended`` is in seconds from the agent's start, as the logs count them."""
    latest: dict[str, float] = {}
    for name in ("network_faults.jsonl", "tool_faults.jsonl"):
        for event in map(json.loads, (logs / name).read_bytes().splitlines()):
            if (strike := strike_in(event)) and strike["t"] >= ended - _SECONDS:
                latest[f"{strike['kind']} on {strike['target']}"] = strike["t"]
    return [
        f"{what}, {max(ended - at, 0):.1f} s before the end"
        for what, at in sorted(latest.items(), key=lambda one: one[1])[-_MOST:]
    ]
