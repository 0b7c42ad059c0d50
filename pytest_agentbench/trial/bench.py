"""One process's means to run trials: its agents, models, back end and caches."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from pytest_agentbench.agents.builtin import find_agent
from pytest_agentbench.agents.table import AgentTable
from pytest_agentbench.checks.rewriting import RewriteAsserts
from pytest_agentbench.checks.runner import validate_functions, validate_listed
from pytest_agentbench.core.config import FILE_NAME, Config
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Agent, Backend, Progress
from pytest_agentbench.core.registry import Registry
from pytest_agentbench.core.task_version import TaskVersion
from pytest_agentbench.models.spec import Model, resolve_model
from pytest_agentbench.results.files import RECORDING, USER_RECORDING
from pytest_agentbench.sandbox.builtin import choose_backend
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.tasks.digest import Snapshot, snapshot, task_digest
from pytest_agentbench.tasks.discovery import HARBOR, format_of
from pytest_agentbench.tasks.loader import load_task
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.variables import allowing
from pytest_agentbench.trial.edits import NOT_STARTED, undisturbed
from pytest_agentbench.trial.history import History
from pytest_agentbench.trial.model_source import ModelSource
from pytest_agentbench.trial.sandboxes import Sandboxes
from pytest_agentbench.trial.settings import Settings, Variant, name_variants
from pytest_agentbench.trial.task_search import TaskSearch


class Bench:
    def __init__(
        self,
        settings: Settings,
        config: Config,
        registry: Registry,
        progress: Progress,
        history: History,
        rewrite_asserts: RewriteAsserts | None = None,
    ) -> None:
        self.settings = settings
        self.config = config
        self.registry = registry
        self.progress = progress
        self.history = history
        self.rewrite_asserts = rewrite_asserts
        self._agent_tables: dict[str, AgentTable] = {}
        self.sandboxes = Sandboxes(self)
        self._as_loaded: dict[Path, Snapshot] = {}
        self.agents = {label: self.new_agent(label) for label in settings.agents}
        variants = [variant for _, variant in history.to_regrade] or self._variants()
        self.variants = name_variants(list(dict.fromkeys(variants)))

    def new_agent(self, label: str) -> Agent:
        """An agent for one trial, so that none carries state into the next."""
        return find_agent(label, self.registry.agents, self.config, self._agent_tables)

    def model(self, label: str) -> Model:
        return resolve_model(label, self.config)

    @property
    def is_offline(self) -> bool:
        """Whether every model reply comes from a recording."""
        return bool(self.settings.replay) and self.settings.replay_mode != "continue"

    @property
    def live_models(self) -> list[str]:
        """The models that agents will really call."""
        if self.is_offline:
            return []
        used = {variant.model for variant in self.variants.values()}
        others = (label for one in self.agents.values() for label in other_models(one).values())
        return list(dict.fromkeys([*(one for one in self.settings.models if one in used), *others]))

    def source(self, task: str, variant: Variant, agent: Agent) -> ModelSource | None:
        if not variant.model:
            return None
        return self._source(task, variant, RECORDING, variant.model, other_models(agent))

    @property
    def user_label(self) -> str | None:
        """The model that plays a task's user."""
        return self.settings.user or self.config.user

    def user_source(self, task: str, variant: Variant) -> ModelSource:
        if not self.user_label and not self.is_offline:
            raise ConfigError(
                f"the user of task {task!r} is played by a model. Name one with "
                f"--bench-user=MODEL, or as `user` in {FILE_NAME}."
            )
        return self._source(task, variant, USER_RECORDING, self.user_label or "", {})

    def _source(
        self, task: str, variant: Variant, file: str, label: str, others: Mapping[str, str]
    ) -> ModelSource:
        history, ignored = self.history, self.config.replay_ignore
        if self.is_offline:
            exact = ignored if self.settings.replay_mode == "strict" else None
            return ModelSource(recording=history.recording(task, variant, file), ignored=exact)
        source = ModelSource(self.model(label), {k: self.model(v) for k, v in others.items()})
        if not history.replayed:
            return source
        has_one = history.has_recorded(task, variant, file)
        return source.continuing(
            history.recording(task, variant, file) if has_one else None, ignored
        )

    @cached_property
    def judge_model(self) -> Model | None:
        # A replay is meant to be free, and a resumed run has settled its judge.
        configured = None if self.is_offline or self.history.resumed else self.config.judge
        label = self.settings.judge or configured
        return self.model(label) if label else None

    @cached_property
    def backend(self) -> Backend:
        backend = choose_backend(self.settings.sandbox, self.registry.backends)
        if isinstance(backend, Docker):
            backend.images = self.config.images
        return backend

    @property
    def backend_name(self) -> str:
        """A regrade may need no sandbox at all, so a named back end is not contacted for this."""
        return self.backend.name if self.settings.sandbox == "auto" else self.settings.sandbox

    def load(self, path: Path) -> Task:
        task = self.begin_loading(path)
        return replace(task, warnings=(*task.warnings, *validate_functions(task)))

    def begin_loading(self, path: Path) -> Task:
        with allowing(self.config.pass_env):
            task = load_task(path)
        warnings = validate_listed(task, self.registry.check_types)
        return replace(task, warnings=(*task.warnings, *warnings))

    def finish_loading(self, task: Task) -> Task:
        """A collected task as it is when its trial begins, since it may have waited for hours.

        Hashing its files and compiling its checks.py take long, so collection leaves them.
        """
        self._as_loaded[task.path], task = undisturbed(
            task.path, lambda files: (files, self.load(task.path)), NOT_STARTED
        )
        return task

    def as_loaded(self, task: Task) -> Snapshot:
        """Its files when it was last loaded, or first seen if a fixture of the user's made it."""
        if task.path not in self._as_loaded:
            self._as_loaded[task.path] = snapshot(task.path)
        return self._as_loaded[task.path]

    def digest(self, task: Path) -> str:
        return task_digest(task)

    def version(self, task: Path) -> TaskVersion:
        return snapshot(task).version

    def versions(self, tasks: Mapping[str, Path]) -> dict[str, TaskVersion]:
        return {name: self.version(task) for name, task in tasks.items()}

    def prepare(self, paths: Iterable[str]) -> None:
        """Build and install, before any trial starts, what the tasks there have in common."""
        there = [one for path in paths if (one := Path(path.partition("::")[0])).exists()]
        formats = [format_of(one) for one in TaskSearch(there, skip_unreadable=True).tasks]
        if formats and all(one is HARBOR for one in formats):
            return  # They may need no image of ours.
        for agent in self.agents.values():
            self.sandboxes.prepare(Task("", self.config.root, ""), agent)

    def limits(self, task: Task) -> Limits:
        return replace(task.limits, seconds=self.settings.timeout or task.limits.seconds)

    def saved_variants(self, task: str) -> dict[str, Variant]:
        """A task's trials whose files are already there."""
        saved = self.history.saved_variants.get(task, [])
        named = {name: one for name, one in self.variants.items() if one in saved}
        for name, plain in self.variants.items():
            arms = (one for one in saved if one.arm and replace(one, arm=None) == plain)
            named |= {"-".join(filter(None, (name, one.arm))): one for one in arms}
        return named

    def new_variants(self, task: str) -> dict[str, Variant]:
        """Those for which an agent must work, at least in some arm."""
        saved = self.history.saved_variants.get(task, [])
        last = self.settings.last_round or math.inf
        unsaved = {
            name: one
            for name, one in self.variants.items()
            if one not in saved and one.repeat <= last
        }
        return {} if self.history.regraded else unsaved

    def _variants(self) -> Iterator[Variant]:
        for label, agent in self.agents.items():
            models = self.settings.models if getattr(agent, "takes_model", True) else ()
            if agent.needs_model and not models:
                raise ConfigError(f"agent {label!r} needs a model. Add --model=openai/NAME.")
            for model in models or (None,):
                for noise in self.settings.noise:
                    for repeat in self.settings.repeat_numbers:
                        yield Variant(label, model, noise, repeat)


def other_models(agent: Agent) -> Mapping[str, str]:
    """Labels of models, by the name that the agent asks for."""
    return getattr(agent, "other_models", {})
