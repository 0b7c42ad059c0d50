"""Starting what a task's own container runs, and waiting until it is ready."""

from __future__ import annotations

import shlex
import threading
import time
from concurrent.futures import Future, wait

from pytest_agentbench.core import loop
from pytest_agentbench.core.containers import Healthcheck
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.protocols import Completed
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.trial.agent_log import AgentLog

_READY = b"agentbench: the entry point has handed over"
_IDLE = ("sh", "-c", f"echo {_READY.decode()}; exec sleep infinity")
_SETTLING_SECONDS = 5
_RESTART_SECONDS = 0.5
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1


def start_main(sandbox: ImageSandbox, log: AgentLog) -> None:
    """As in Harbor, the entry point runs, with an idle command in place of the image's."""
    logs = " ".join(f"/logs/{name}" for name in ("", "agent", "verifier", "artifacts"))
    if (made := sandbox.execute(f"mkdir -p {logs} && chmod 777 {logs}", user="0")).exit_code:
        raise TaskError(f"the task's image needs bash, mkdir and chmod: {made.stderr.strip()}")
    command = sandbox.container.command
    if " ".join(command or ()).removeprefix("sh -c ") in ("sleep infinity", "tail -f /dev/null"):
        command = None
    if entrypoint(sandbox) or command:
        is_ready = threading.Event()

        def watch(output: bytes) -> None:
            log(output)
            if _READY in output:
                is_ready.set()

        words = (*entrypoint(sandbox), *(command or _IDLE))
        work = loop.in_thread(lambda: sandbox.execute(words, log=watch))
        work.add_done_callback(lambda _: is_ready.set())
        is_ready.wait(_SETTLING_SECONDS)
        if work.done():
            raise TaskError(
                f"the container ended at once: {shlex.join(words[:3])} exited with status "
                f"{work.result().exit_code}:\n{log.last_lines}"
            )
    await_health(sandbox, healthcheck(sandbox))


def start_sidecar(sandbox: ImageSandbox, log: AgentLog) -> Future[Completed]:
    """The future ends when it does, for good."""
    container, own = sandbox.container, sandbox.image.get("Cmd") or ()
    usual = own if container.entrypoint is None else ()
    words = (*entrypoint(sandbox), *(usual if container.command is None else container.command))
    if not words:
        raise TaskError("neither it nor its image has a command. Give it one.")

    def run() -> Completed:
        while (done := sandbox.execute(words, log=log)).exit_code and container.restarts:
            time.sleep(_RESTART_SECONDS)
        return done

    return loop.in_thread(run)


def await_sidecar(sandbox: ImageSandbox, work: Future[Completed], seconds: float) -> None:
    """Without a healthcheck, a moment stands in for the time that Compose takes."""
    check = healthcheck(sandbox)
    if sandbox.container.runs_once:
        if not wait([work], seconds).done:
            raise TaskError(f"it did not complete within {seconds:g} s")
    elif check.command:
        await_health(sandbox, check, work)
    else:
        deadline = time.monotonic() + _SETTLING_SECONDS
        while time.monotonic() < deadline and not loop.call(sandbox.open_ports()):
            if wait([work], _FIRST_PAUSE).done:
                return


def entrypoint(sandbox: ImageSandbox) -> tuple[str, ...]:
    given = sandbox.container.entrypoint
    return tuple(sandbox.image.get("Entrypoint") or ()) if given is None else given


def healthcheck(sandbox: ImageSandbox) -> Healthcheck:
    own = sandbox.image.get("Healthcheck") or {}
    keys = {"interval": "Interval", "timeout": "Timeout", "start_period": "StartPeriod"}
    times = {name: own.get(key, 0) / 1e9 for name, key in keys.items()}
    of_image = Healthcheck.of_docker(own.get("Test", ()), own.get("Retries", 0), times)
    return sandbox.container.healthcheck or of_image


def await_health(
    sandbox: ImageSandbox,
    check: Healthcheck,
    work: Future[Completed] | None = None,
    user: str | None = None,
) -> None:
    """It is tried more often than it asks for, but for as long."""
    deadline = time.monotonic() + check.start_period + check.interval * check.retries
    pause, tries = _FIRST_PAUSE, 0
    while check.command and not (work and work.done()):
        done, tries = sandbox.execute(check.command, user=user, timeout=check.timeout), tries + 1
        if not done.exit_code:
            return
        if tries >= check.retries and time.monotonic() > deadline:
            said = (done.stdout + done.stderr).strip()[-500:]
            raise TaskError(f"the healthcheck {check.command[-1]!r} kept failing. {said}".strip())
        time.sleep(pause := min(pause * 1.5, _LONGEST_PAUSE, check.interval))
