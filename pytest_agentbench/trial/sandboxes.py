"""Opening the sandboxes that a trial needs, each with its image, network and installs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pytest_agentbench.agents.files import AgentFiles
from pytest_agentbench.agents.runtimes import node
from pytest_agentbench.agents.table import installed
from pytest_agentbench.core.containers import Build, Container
from pytest_agentbench.core.errors import BenchError, SandboxError
from pytest_agentbench.core.protocols import Agent, Bundle, Sandbox, SandboxSpec
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox import conda
from pytest_agentbench.sandbox.bundles import Bundler
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.tasks.leftovers import is_leftover
from pytest_agentbench.tasks.model import Service, Task

if TYPE_CHECKING:
    from pytest_agentbench.trial.bench import Bench

SERVICE_INSTALL = "/service"
_HISTORY = "session_chat_history.json"


def why_unsupported(task: Task, agent: Agent | None) -> str | None:
    """What the task asks for that cannot be honoured, so that it must be skipped."""
    if task.unsupported:
        return f"the task needs what cannot be honoured here: {'; '.join(task.unsupported)}"
    if agent and task.container and getattr(agent, "image", None):
        return f"agent {agent.name!r} names an image, and the task brings its own"
    for name, server in task.mcp.items() if agent else ():
        if server.transport not in getattr(agent, "mcp_transports", [server.transport]):
            return (
                f"the agent cannot use the transport {server.transport} of {name}, which is in "
                "the task's environment.mcp_servers"
            )
    return None


class Sandboxes:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._service_files: dict[tuple[str, str], AgentFiles] = {}
        self._images: dict[str, str | BenchError] = {}

    def prepare(self, task: Task, agent: Agent) -> None:
        self._spec(task, agent)

    @contextmanager
    def for_agent(self, task: Task, agent: Agent | None) -> Iterator[Sandbox]:
        """A running sandbox with the task's workspace in it."""
        if task.container:
            bundles = agent.bundles(task) if agent else ()
            with self.of_container(task, task.container, bundles) as own:
                own.begin_turn(task.steps[0].user if task.steps else None)
                yield own
            return
        with closing(self._bench.backend.open(self._spec(task, agent))) as sandbox:
            if task.seed_dir:
                sandbox.upload(task.seed_dir, "/workspace", _is_editors_lock)
            if task.chat_history and task.chat_history.parent != task.seed_dir:
                sandbox.write(f"/workspace/{_HISTORY}", task.chat_history.read_bytes())
            yield sandbox

    def for_service(self, task: Task, service: Service) -> closing[Sandbox]:
        """An empty sandbox with the task's limits and internet, and the service's install."""
        bench = self._bench
        network = NetworkRouter(self._policy(task.allow_internet))
        spec = SandboxSpec(network, task.limits, service.image or bench.settings.image)
        has_npm = bench.backend.prepare(spec.image, bench.progress).has_npm
        needs = [] if has_npm or spec.image else [node()]
        if service.install:
            key = bench.as_loaded(task).digest, service.name
            if service.files and key not in self._service_files:
                self._service_files[key] = AgentFiles("files", str(service.files), task.path)
            files = self._service_files.get(key)
            needs = [
                installed(f"service {service.name}", SERVICE_INSTALL, files, service.install, needs)
            ]
        return closing(bench.backend.open(self._bundler.equip(spec, needs)))

    @contextmanager
    def of_container(
        self, task: Task, container: Container, bundles: Sequence[Bundle] = ()
    ) -> Iterator[ImageSandbox]:
        """With its files in it, and nothing started."""
        task.host_variables.require_all()
        network = NetworkRouter(replace(self._policy(True), only=container.access))
        image = self._image(task, container.image)
        spec = SandboxSpec(network, container.limits, image, container=container)
        with closing(self._bench.backend.open(self._bundler.equip(spec, bundles))) as sandbox:
            assert isinstance(sandbox, ImageSandbox)
            if _has_programs(bundles):
                conda.require_glibc(sandbox.execute(["getconf", "GNU_LIBC_VERSION"]).stdout)
            for target, source in container.files:
                sandbox.put(source, target)
            yield sandbox

    def offline(self, task: Task, bundles: Sequence[Bundle]) -> closing[Sandbox]:
        """An empty sandbox for running what an agent wrote."""
        task = replace(task, allow_internet=False, allow_package_install=False, missing_tools=())
        spec = self._bundler.equip(self._spec(task, None), bundles)
        return closing(self._bench.backend.open(spec))

    def _policy(self, has_internet: bool) -> Policy:
        config = self._bench.config
        return Policy(
            self._bench.settings.internet and has_internet, config.allow_hosts, config.ports
        )

    @cached_property
    def _bundler(self) -> Bundler:
        policy = replace(self._policy(True), internet=True, allow_private=True)
        return Bundler(self._bench.backend, lambda: NetworkRouter(policy), self._bench.progress)

    def _spec(self, task: Task, agent: Agent | None) -> SandboxSpec:
        bench = self._bench
        image = getattr(agent, "image", None) or task.image
        image = image or (self._image(task, task.build) if task.build else bench.settings.image)
        spec = SandboxSpec(
            NetworkRouter(self._policy(task.allow_internet), task.web_dir),
            limits=bench.limits(task),
            image=image,
            sudo=task.allow_package_install,
            hidden_commands=task.missing_tools,
        )
        bundles = list(agent.bundles(task)) if agent else []
        if not bench.backend.prepare(image, bench.progress).has_npm and not image:
            bundles.append(node())
        return self._bundler.equip(spec, bundles)

    def _image(self, task: Task, image: str | Build) -> str:
        """A failure is remembered, so that repeats do not wait for it again."""
        if not isinstance(docker := self._bench.backend, Docker):
            raise SandboxError(
                f"task {task.name} brings its own image, which needs Docker, and this run uses "
                f"{docker.name}. Start a Docker engine and pass --bench-sandbox=docker."
            )
        key = f"{self._bench.as_loaded(task).digest} {image}" if isinstance(image, Build) else image
        if key not in self._images:
            try:
                self._images[key] = docker.adopt(image, self._bench.progress)
            except BenchError as error:
                self._images[key] = error
        if isinstance(outcome := self._images[key], BenchError):
            raise SandboxError(str(outcome))
        return outcome


def _has_programs(bundles: Iterable[Bundle]) -> bool:
    """One at the end of PATH is only a spare."""
    return any(not one.last_path and (one.conda or _has_programs(one.needs)) for one in bundles)


def _is_editors_lock(path: str) -> bool:
    """Emacs marks an open file with a link to nothing, which could not be copied."""
    return is_leftover(os.path.basename(path)) and not os.path.exists(path)
