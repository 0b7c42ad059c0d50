"""What the controller tells a worker, which reads no earlier run and resolves no option itself."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pytest_agentbench.plugin import compat
from pytest_agentbench.results.past import PastRun
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.settings import Settings

# Keys of xdist's workerinput and, the last, of its workeroutput.
_KEY = "agentbench"
HEARTBEAT_CHANNEL, STORE_CHANNEL = "agentbench_heartbeat", "agentbench_store"
START_ERROR = "agentbench_start_error"

_RUNS = ("resumed", "regraded", "replayed")
# Enough to collect by. A worker reads the whole record when it comes to that trial.
_OUTLINE = ("task", "agent", "model", "noise", "repeat", "arm", "path", "status", "agent_status")


@dataclass(frozen=True)
class WorkerSetup:
    run_dir: str
    settings: dict[str, Any]
    past: dict[str, tuple[str, list[dict[str, Any]]]]
    selection: dict[str, Any]
    fingerprint: dict[str, str] | None = None
    """Given to a worker that does not share the controller's disk."""
    silence_limit: float | None = None
    is_replacement: bool = False

    @classmethod
    def of(cls, bench: Bench, run_dir: Path, selection: dict[str, Any]) -> WorkerSetup:
        past = {
            name: (
                str(run.path),
                [{key: getattr(one, key) for key in _OUTLINE} for one in run.records],
            )
            for name in _RUNS
            if (run := getattr(bench.history, name))
        }
        settings = asdict(replace(bench.settings, sandbox=bench.backend_name))
        return cls(str(run_dir), settings, past, selection)

    @classmethod
    def received(cls, config: pytest.Config) -> WorkerSetup | None:
        given = compat.worker_input(config).get(_KEY)
        return cls(**json.loads(given)) if given else None

    def give(self, node: Any) -> None:
        compat.worker_input(node)[_KEY] = json.dumps(vars(self))

    def unpack(self, mirror: Path | None) -> tuple[Settings, History]:
        """With ``mirror``, the runs are folders in it that files are fetched into."""
        runs = {
            name: PastRun(
                mirror / name if mirror else Path(path),
                {},
                tuple(TrialRecord(**one) for one in records),
            )
            for name, (path, records) in self.past.items()
        }
        return msgspec.convert(self.settings, Settings), History(**runs)
