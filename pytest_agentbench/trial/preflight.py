"""The mistakes that must stop a run before any trial starts."""

from __future__ import annotations

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.models.failures import resolve_patience
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.resuming import prepare_resume


def require_ready(bench: Bench) -> None:
    _ = bench.judge_model, resolve_patience()
    settings = bench.settings
    live = bench.live_models
    for model in map(bench.model, live):
        if (settings.max_cost or settings.run_cost) and not price_of(model):
            raise ConfigError(
                f"a cost limit needs the price of model {model.label!r}, which is not known. Give "
                "it a [models.NAME] table with price = { input = ..., output = ... }."
            )
    if settings.run_cost and (judge := bench.judge_model) and not price_of(judge):
        bench.progress(
            f"the price of judge {judge.label!r} is not known, so its calls do not count toward "
            "--bench-run-cost. Give it a [models.NAME] table with a price."
        )
    _require_unchanged(bench, live)
    history = bench.history
    for past in filter(None, (history.resumed, history.regraded, history.replayed)):
        past.tell_damage()
    if history.resumed:
        try:
            prepare_resume(bench, history.resumed)
        except OSError as error:
            raise ConfigError(
                f"cannot write to the run {history.resumed.path}: {error.strerror}."
            ) from None


def _require_unchanged(bench: Bench, live_models: list[str]) -> None:
    for record in bench.history.kept.values():
        changed = None
        agent = bench.agents.get(record.agent)
        if agent and str(agent.version) != record.versions["agent"]:
            changed = f"agent {record.agent!r}"
        elif (
            record.model in live_models
            and bench.model(record.model).name != record.versions["model"]
        ):
            changed = f"model {record.model!r}"
        if changed:
            raise ConfigError(
                f"{changed} has changed since the run began, so its trials would not be "
                "comparable. Undo the change, or start a new run."
            )
