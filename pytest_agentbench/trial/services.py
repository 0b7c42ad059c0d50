"""A task's services, each in a sandbox of its own for as long as the trial lasts."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.core import loop
from pytest_agentbench.core.containers import MAIN
from pytest_agentbench.core.errors import BenchError, SandboxError, TaskError
from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.protocols import Completed, McpServer, Sandbox, Stopped
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.tasks.model import Service
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.containers import await_sidecar, start_sidecar
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.sandboxes import SERVICE_INSTALL

if TYPE_CHECKING:
    from pytest_agentbench.network.service_proxy import ServiceProxy

REQUESTS = "http_requests.jsonl"
_POLL_SECONDS = 0.01
_SECONDS_TO_SAVE = 2
_SECONDS_TO_COMPLETE = 600
# What an install made, such as node_modules, must lie beside the files, where they can be written.
_COPY_INSTALL = (
    f"tar -C {SERVICE_INSTALL} --exclude=./.venv --exclude=./.packages -cf - . | tar -xf -"
)


class RunningService:
    def __init__(
        self, service: Service, sandbox: SupervisedSandbox, proxy: ServiceProxy, log: AgentLog
    ) -> None:
        self._service = service
        self._sandbox = sandbox
        self.proxy = proxy
        self._log = log
        self._is_stopped = False
        self._work: Future[Completed]

    def start(self) -> None:
        """Returns once it listens on its port."""
        service, sandbox = self._service, self._sandbox
        with Scratch() as empty:
            sandbox.upload(empty, "/state")
        if service.install:
            sandbox.run(_COPY_INSTALL, log=self._log)
        elif service.files:
            sandbox.upload(service.files, "/workspace")
        env = {"PORT": str(service.port), "PYTHONUNBUFFERED": "1", **service.env}
        self._work = loop.in_thread(lambda: sandbox.run(service.command, env=env, log=self._log))
        deadline = time.monotonic() + service.start_seconds
        while not sandbox.is_served(service.port):
            if wait([self._work], _POLL_SECONDS).done:
                raise TaskError(self._with_log(f"did not start: {self._ending()}"))
            if time.monotonic() > deadline:
                late = f"did not listen on port {service.port} within {service.start_seconds:g} s"
                raise TaskError(self._with_log(late))
        self.proxy.server = sandbox

    @property
    def failure(self) -> str | None:
        if self._work.done() and not self._is_stopped:
            return self._with_log(f"died during the trial: {self._ending()}")
        return None

    def stop(self) -> str | None:
        """Returns its ``failure``. It is asked first, so that it can save its state."""
        if not self._sandbox.is_served(self._service.port):
            wait([self._work], _SECONDS_TO_SAVE)  # It may be dying of the agent's last request.
        failure, self._is_stopped = self.failure, True
        with suppress(Stopped):
            self._sandbox.run("kill -TERM -1")
        wait([self._work], _SECONDS_TO_SAVE)
        self._sandbox.stop()
        return failure

    def collect(self, folder: Path) -> dict[str, str]:
        """Copy its state out, with the requests that it got. Returns what was left out."""
        name = self._service.name
        left_out = self._sandbox.collect("/state", folder)
        if (folder / REQUESTS).exists():
            raise TaskError(f"service {name} keeps /state/{REQUESTS}, which is ours. Rename it.")
        write_atomically(folder / REQUESTS, loop.call(self.proxy.log()))
        if not self.proxy.is_log_whole:
            left_out[REQUESTS] = "the requests after the first 64 MB are not in it"
        return {f"run_services/{name}/{path}".rstrip("/"): why for path, why in left_out.items()}

    def _ending(self) -> str:
        if error := self._work.exception():
            return str(error)
        command = shlex.quote(self._service.command[:200]) if self._service.command else "it"
        return f"{command} exited with status {self._work.result().exit_code}"

    def _with_log(self, what: str) -> str:
        said = (
            f"The end of its log:\n{end}"
            if (end := self._log.last_lines)
            else "It printed nothing."
        )
        return f"service {self._service.name} {what}. {said}"


class Sidecar(RunningService):
    """A service that runs as its own image says. It may end, if it ends well."""

    _sandbox: ImageSandbox

    def start(self) -> None:
        self.proxy.server = self._sandbox
        try:
            self._work = start_sidecar(self._sandbox, self._log)
            await_sidecar(self._sandbox, self._work, _SECONDS_TO_COMPLETE)
        except TaskError as error:
            raise TaskError(self._with_log(f"did not start: {str(error).rstrip('.')}")) from None
        if self.failure:
            raise TaskError(self._with_log(f"did not start: {self._ending()}"))

    @property
    def failure(self) -> str | None:
        work = self._work
        has_ended_well = work.done() and not work.exception() and not work.result().exit_code
        return None if has_ended_well else super().failure

    def stop(self) -> str | None:
        failure, self._is_stopped = self.failure, True
        self._sandbox.stop()
        return failure

    def collect(self, folder: Path) -> dict[str, str]:
        return {}


class Services:
    def __init__(self, running: Mapping[str, RunningService], mcp: Mapping[str, McpServer]) -> None:
        self.mcp = mcp
        self._running = running

    @property
    def failure(self) -> str | None:
        return next(filter(None, (one.failure for one in self._running.values())), None)

    @property
    def containers(self) -> dict[str, ImageSandbox]:
        sandboxes = {name: one.proxy.server for name, one in self._running.items()}
        return {name: one for name, one in sandboxes.items() if isinstance(one, ImageSandbox)}

    def begin_turn(self, turn: int) -> None:
        for service in self._running.values():
            service.proxy.turn = turn

    def stop(self) -> str | None:
        failures = [service.stop() for service in reversed(list(self._running.values()))]
        return next(filter(None, failures), None)

    def collect(self, folder: Path) -> dict[str, str]:
        return {
            path: why
            for name, service in self._running.items()
            for path, why in service.collect(folder / "services" / name).items()
        }


@contextmanager
def running_services(plan: TrialPlan, folder: Path) -> Iterator[Services]:
    """They start in the order of the task's file, and each can reach the others."""
    if not (wanted := plan.task.services):
        yield Services({}, plan.task.mcp)
        return
    from pytest_agentbench.network.service_proxy import ServiceProxy

    proxies = {one.name: ServiceProxy(one.name, one.port) for one in wanted}
    for one in wanted:
        for alias in one.container.aliases if one.container else ():
            proxies.setdefault(alias.lower(), proxies[one.name])
    if isinstance(plan.sandbox, ImageSandbox):
        (main := ServiceProxy(MAIN, 0)).server = plan.sandbox
        proxies |= dict.fromkeys((MAIN, *plan.sandbox.container.aliases), main)
    _connect(plan.sandbox, proxies)
    running: dict[str, RunningService] = {}
    with ExitStack() as stack:
        for service in wanted:
            log = stack.enter_context(
                closing(AgentLog(folder / f"logs/services/{service.name}.log"))
            )
            try:
                sandbox = stack.enter_context(_sandbox_of(service, plan))
            except BenchError as error:
                raise type(error)(f"service {service.name}: {error}") from None
            if not isinstance(sandbox, SupervisedSandbox):
                raise SandboxError("services need the docker or the bubblewrap back end.")
            _connect(sandbox, proxies)
            kind = Sidecar if service.container else RunningService
            running[service.name] = kind(service, sandbox, proxies[service.name], log)
            running[service.name].start()
        urls = {one.name: f"http://{one.name}:{one.port}{one.mcp}" for one in wanted if one.mcp}
        mcp = {name: McpServer(url=url) for name, url in urls.items()}
        yield Services(running, {**plan.task.mcp, **mcp})


def _sandbox_of(service: Service, plan: TrialPlan) -> AbstractContextManager[Sandbox]:
    if service.container:
        return plan.bench.sandboxes.of_container(plan.task, service.container)
    return plan.bench.sandboxes.for_service(plan.task, service)


def _connect(sandbox: Sandbox, proxies: Mapping[str, ServiceProxy]) -> None:
    if not isinstance(router := sandbox.network, NetworkRouter):
        raise SandboxError("this sandbox's network is not the one that its spec gave it")
    router.services = proxies
