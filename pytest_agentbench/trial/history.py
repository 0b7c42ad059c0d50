"""The earlier runs that a run resumes, regrades or replays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from pytest_agentbench.conditions import FIRST
from pytest_agentbench.core.errors import BenchError, ConfigError
from pytest_agentbench.recordings.recording import Recording
from pytest_agentbench.results.discovery import MANIFEST
from pytest_agentbench.results.past import Damaged, PastRun, read_record
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.run import RunDirectory
from pytest_agentbench.results.summary import in_order
from pytest_agentbench.trial.settings import Settings, Variant
from pytest_agentbench.trial.task_search import find_tasks

_REPLAYED = (
    "agents",
    "models",
    "noise",
    "repeats",
    "only_repeat",
    "only_arm",
    "faults",
    "asks_for_faults",
    "conditions",
    "seed",
    "internet",
    "timeout",
    "max_tokens",
    "image",
    "user",
)
_OPTION_NAMES = {"agents": "agent", "models": "model", "in_rounds": "repeats=auto"}


@dataclass(frozen=True)
class History:
    resumed: PastRun | None = None
    regraded: PastRun | None = None
    replayed: PastRun | None = None

    @property
    def origin(self) -> PastRun | None:
        """The run whose choice of tasks holds, unless the command line makes another."""
        return self.resumed or self.regraded or self.replayed

    @cached_property
    def to_regrade(self) -> dict[tuple[str, Variant], TrialRecord]:
        return _indexed(self.regraded)

    @cached_property
    def kept(self) -> dict[tuple[str, Variant], TrialRecord]:
        """The trials of a resumed run whose agent need not work again."""
        records = _indexed(self.resumed).items()
        return {key: one for key, one in records if one.can_be_kept}

    @cached_property
    def saved_variants(self) -> dict[str, list[Variant]]:
        by_task: dict[str, list[Variant]] = {}
        for task, variant in self.to_regrade or self.kept:
            by_task.setdefault(task, []).append(variant)
        return by_task

    def recording(self, task: str, variant: Variant, file: str) -> Recording:
        assert self.replayed
        return Recording.open(self.replayed.path / self.recorded(task, variant).path / file)

    def has_recorded(self, task: str, variant: Variant, file: str = "") -> bool:
        if not (self.replayed and (record := self._find(task, variant)) and record.agent_is_done):
            return False
        return not file or (self.replayed.path / record.path / file).is_file()

    def recorded(self, task: str, variant: Variant) -> TrialRecord:
        assert self.replayed
        if not (record := self._find(task, variant)) or not record.agent_is_done:
            cause = f" ({record.path}/trial.json is damaged or an error)" if record else ""
            raise BenchError(
                f"{self.replayed.path} has no recording of this trial{cause}. Record it with a "
                "live model or with --bench-replay-mode=continue, or leave it out with -k."
            )
        return record

    def _find(self, task: str, variant: Variant) -> TrialRecord | None:
        """A run that was recorded without arms serves all of them."""
        exact = (variant, replace(variant, arm=None))
        keys = ((task, one) for near in exact for one in (near, _any_version(near)))
        return next(filter(None, map(self._recorded.get, keys)), None)

    def whole_record(self, run: Path, path: str) -> TrialRecord:
        """A saved trial's record, of which a worker was given only an outline."""
        try:
            return read_record(run / path)
        except Damaged:
            if not self.regraded or run != self.regraded.path:
                raise
        task, variant = next(key for key, one in self.to_regrade.items() if one.path == path)
        return replace(self._reopened[path], task=task, **asdict(variant))

    @cached_property
    def _reopened(self) -> dict[str, TrialRecord]:
        assert self.regraded
        run = PastRun.open(self.regraded.path)
        damaged = dict(run.damage)
        return {one.path: one for one in run.records if one.path in damaged}

    @cached_property
    def _recorded(self) -> dict[tuple[str, Variant], TrialRecord]:
        exact = _indexed(self.replayed)
        return {(task, _any_version(one)): record for (task, one), record in exact.items()} | exact


def _any_version(variant: Variant) -> Variant:
    return replace(variant, agent=variant.agent.partition("@")[0])


def _indexed(run: PastRun | None) -> dict[tuple[str, Variant], TrialRecord]:
    return {(one.task, Variant.of(one)): one for one in in_order(run.records if run else ())}


def settle(given: Mapping[str, Any], resume: Path | None, root: Path) -> tuple[Settings, History]:
    """Complete the settings that the user gave with those of the run that they build on."""
    resumed = _open(resume, root) if resume else None
    settings = _resumed(given, resumed) if resumed else Settings(**given)
    if "replay_mode" in given and not settings.replay:
        raise ConfigError("--bench-replay-mode needs a recording. Add --bench-replay=RUN.")
    regraded = _open(root / settings.regrade, root) if settings.regrade else None
    replayed = _open(root / settings.replay, root) if settings.replay else None
    if regraded and (settings.agents or settings.models or replayed):
        raise ConfigError(
            "--bench-regrade runs no agent. Leave out --agent, --model and --bench-replay."
        )
    if (source := regraded or replayed) and not source.records:
        raise ConfigError(f"{source.path} has no finished trial.")
    if source and not resumed:
        # In a regrade, commands in checks should run where the agent did.
        inherited, before = list(("sandbox", "image") if regraded else _REPLAYED), _stored(source)
        inherited += ["max_cost"] if settings.replay_mode == "continue" else []
        inherited += ["last_round"] if replayed and "repeats" not in given else []
        settings = Settings(**{**{name: getattr(before, name) for name in inherited}, **given})
    if settings.in_rounds and (source or settings.only_repeat):
        raise ConfigError(
            "--bench-repeats=auto decides how many new trials to run. Leave it out of a replay or "
            "a regrade, and with --bench-only-repeat."
        )
    if settings.in_rounds and settings.shard:
        raise ConfigError(
            "--bench-repeats=auto needs every task's scores, and a shard has only some. Give a "
            "number of repeats."
        )
    if replayed and not settings.agents:
        raise ConfigError(f"{replayed.path} is a regrade. Replay the run that it came from.")
    return settings, History(resumed, regraded, replayed)


def tasks_of(manifest: Mapping[str, Any], root: Path) -> list[str]:
    """The names of the tasks that are now at a run's paths, whatever its -k."""
    places = (root / path.partition("::")[0] for path in manifest.get("paths", ()))
    return [task.name for task in find_tasks(one for one in places if one.exists())]


def _open(path: Path, root: Path) -> PastRun:
    run = PastRun.open(path, lambda manifest: tasks_of(manifest, root))
    if not run.manifest.keys() >= {"settings", "paths", "keyword"}:
        raise ConfigError(
            f"{path / MANIFEST} is damaged, so the run's options are not known. Restore it, or "
            "start a new run. `agentbench report` and `compare` do without it."
        )
    return run


def _stored(run: PastRun) -> Settings:
    stored = msgspec.convert({"conditions": FIRST, **run.manifest["settings"]}, Settings)
    return replace(stored, last_round=RunDirectory(run.path).last_round or stored.last_round)


def _resumed(given: Mapping[str, Any], run: PastRun) -> Settings:
    settings = replace(_stored(run), run_cost=given.get("run_cost"))
    given = dict(given)
    newly_asks = given.pop("asks_for_faults", False) and not settings.asks_for_faults
    if newly_asks and any(one.rewards is not None for one in run.records):
        raise ConfigError(
            f"{run.path} was run without --bench-faults=on. Leave it out, or start a new run."
        )
    for name, value in given.items():
        if value != (before := getattr(settings, name)) and (name, value) != ("sandbox", "auto"):
            option = f"--bench-{_OPTION_NAMES.get(name, name).replace('_', '-')}"
            raise ConfigError(
                f"{run.path} was run with {option} {_shown(before)}, not {_shown(value)}. "
                "Leave the option out, or start a new run."
            )
    return settings


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or "unset"
    words: dict[str, str] = {"None": "unset", "True": "on", "False": "off"}
    return words.get(str(value), str(value))
