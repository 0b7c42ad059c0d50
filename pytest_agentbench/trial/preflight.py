"""The mistakes that must stop a run before any trial starts."""

from __future__ import annotations

from pytest_agentbench.core.config import FILE_NAME
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Agent
from pytest_agentbench.models.failures import resolve_patience
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.trial.bench import Bench, other_models
from pytest_agentbench.trial.resuming import prepare_resume


def require_ready(bench: Bench) -> None:
    _ = bench.judge_model, resolve_patience()
    settings = bench.settings
    live = bench.live_models
    for label, agent in bench.agents.items() if live else ():
        for name, model_label in other_models(agent).items():
            try:
                bench.model(model_label)
            except ConfigError as error:
                raise ConfigError(f"agents.{label}.models.{name} in {FILE_NAME}: {error}") from None
    for model in map(bench.model, live):
        if (settings.max_cost or settings.run_cost) and not price_of(model):
            raise ConfigError(
                f"a cost limit needs the price of model {model.label!r}, which is not known. Give "
                "it a [models.NAME] table with price = { input = ..., output = ... }."
            )
    # One that only the config or an earlier run names may be needed by no task of this run.
    user = bench.model(settings.user) if settings.user and not bench.history.origin else None
    for role, other in (("judge", bench.judge_model), ("user", user)):
        if settings.run_cost and other and not price_of(other):
            bench.progress(
                f"the price of {role} {other.label!r} is not known, so its calls do not count "
                "toward --bench-run-cost. Give it a [models.NAME] table with a price."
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


def _is_version(agent: Agent, stored: str) -> bool:
    return stored == str(agent.version) or stored == getattr(agent, "first_release_version", None)


def _require_unchanged(bench: Bench, live_models: list[str]) -> None:
    for record in bench.history.kept.values():
        changed = None
        agent = bench.agents.get(record.agent)
        names = {label: one.name for label, one in record.usage_by_model.items()}
        names |= {record.model: record.versions["model"]} if record.model else {}
        for label in names.keys() & set(live_models):
            if bench.model(label).name != names[label]:
                changed = f"model {label!r}"
        if agent and not record.arm and not _is_version(agent, record.versions["agent"]):
            changed = f"agent {record.agent!r}"
        if changed:
            raise ConfigError(
                f"{changed} has changed since the run began, so its trials would not be "
                "comparable. Undo the change, or start a new run."
            )
