"""What the viewer knows of a project's runs."""

from __future__ import annotations

import base64
import os
import posixpath
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.text import printable
from pytest_agentbench.report.page.assets import Assets
from pytest_agentbench.report.page.details import details
from pytest_agentbench.report.page.overview import overview
from pytest_agentbench.report.page.timeline import mark_struck, shown_step, shown_strike
from pytest_agentbench.report.page.trials import Column, gather
from pytest_agentbench.report.trial_folder import DAMAGE
from pytest_agentbench.results.discovery import MANIFEST, is_run
from pytest_agentbench.results.live import LiveRun, LiveTrial, is_alive
from pytest_agentbench.results.past import PastRun, began, read_stored
from pytest_agentbench.results.run import RECORD, SUMMARY, RunDirectory

_LONGEST_PART = 4_000
_MOST_LIVE_STEPS = 500


class ServedRun:
    """Thread-safe. Its records are read again only when some file of them has changed."""

    def __init__(self, path: Path, project: Path) -> None:
        self.path, self._project = path, project
        self._directory = RunDirectory(path)
        self._live = LiveRun(self._directory)
        self._lock = threading.Lock()
        self._version = ""
        self._columns: Sequence[Column] = ()
        self._listed: tuple[object, dict[str, Any]] = (None, {})

    def listing(self) -> dict[str, Any]:
        """Its row among the runs."""
        stamp = _stamp(self.path / SUMMARY)
        if self._listed[0] != stamp:
            self._listed = stamp, self._summed_up()
        running = is_alive(self._directory)
        state = "running" if running else self._listed[1].get("state", "stopped early")
        started = datetime.fromtimestamp(began(self.path) / 1e9, UTC).isoformat()
        return {**self._listed[1], "state": state, "started": started}

    def _summed_up(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        with suppress(BenchError, *DAMAGE):
            settings = read_stored(self.path / MANIFEST)["settings"]
            found["agents"] = printable(", ".join([*settings["agents"], *settings["models"]]))
            summary = read_stored(self.path / SUMMARY)
            found["trials"] = len(summary["trials"])
            found["complete"] = sum(bool(one["complete"]) for one in summary["trials"])
            gate = summary.get("gate")
            ended = "finished" if not gate else "gate passed" if gate["passed"] else "gate failed"
            found["state"] = "stopped early" if summary["not_run"] else ended
        return found

    def state(self, known: str, followed: str) -> dict[str, Any]:
        """The overview if it is newer than ``known``, and the steps of the ``followed`` trial."""
        with self._lock:
            running = is_alive(self._directory)
            self._live.refresh()
            trials = self._live.trials if running else []
            self._refresh({one.name["path"] for one in trials})
            planned = None
            with suppress(OSError, ValueError):
                planned = int(self._directory.planned_file.read_text())
            return {
                "version": self._version,
                "overview": None if known == self._version else self._overview(),
                "planned": planned if running else None,
                "isRunning": running,
                "running": [_running(one, followed) for one in trials],
            }

    def _overview(self) -> dict[str, Any]:
        return overview(self._columns) | {"runs": [printable(self.path.name)]}

    def _refresh(self, under_way: set[str]) -> None:
        files = [*self.path.glob(f"trials/*/{RECORD}"), self.path / SUMMARY]
        version = str(hash((*map(_stamp, files), *sorted(under_way))))
        if version != self._version:
            # A trial that is being graded has a record which says that the run ended there.
            records = [one for one in PastRun.open(self.path).records if one.path not in under_way]
            self._columns, self._version = gather([(self.path, records)], self._project), version

    def detail(self, id: str, readers: Mapping[str, Reader]) -> dict[str, Any] | None:
        trials = (trial for column in self._columns for trial in column.trials)
        if not (trial := next((one for one in trials if printable(one.id) == id), None)):
            return None
        assets = Assets()
        ((_, found),) = details([trial], readers, assets, self._address_of)
        return {**found, "assets": [base64.b64encode(one).decode() for one in assets.contents]}

    def _address_of(self, folder: Path) -> str:
        return f"files/{quote(os.fsencode(folder.relative_to(self.path)))}/"


class ServedRuns:
    def __init__(self, project: Path, named: Path | None) -> None:
        self._project, self._named = project, named and named.resolve()
        self._known: dict[Path, ServedRun] = {}

    def by_name(self) -> dict[str, ServedRun]:
        """The project's own, those at its top or in its runs/, and the one that was named."""
        folders = (self._project / one for one in (".agentbench/runs", "runs", "."))
        found = (one for at in folders for one in sorted(at.glob("*")) if not one.is_symlink())
        runs: dict[str, ServedRun] = {}
        for path in dict.fromkeys(
            one.resolve() for one in (self._named, *found) if one and is_run(one)
        ):
            name = printable(path.name)
            name = name if name not in runs else f"{name} ({len(runs)})"
            runs[name] = self._known.setdefault(path, ServedRun(path, self._project))
        return runs


def _stamp(file: Path) -> tuple[int, int]:
    with suppress(OSError):
        found = file.stat()
        return found.st_mtime_ns, found.st_size
    return 0, 0


def _running(trial: LiveTrial, followed: str) -> dict[str, Any]:
    id = printable(posixpath.basename(trial.name["path"]))
    latest = trial.steps[-(_MOST_LIVE_STEPS if id == followed else 1) :]
    steps = [shown_step(one, one["t"], _LONGEST_PART) for one in latest]
    strikes = list(map(shown_strike, trial.strikes[-_MOST_LIVE_STEPS:]))
    mark_struck(steps, strikes)
    names = {
        key: printable(str(trial.name[key] or "")) for key in ("task", "agent", "model", "arm")
    }
    return {
        "id": id,
        **names,
        "repeat": trial.name["repeat"],
        "seconds": time.time() - trial.started,
        **trial.usage,
        "steps": steps,
        "strikes": strikes,
    }
