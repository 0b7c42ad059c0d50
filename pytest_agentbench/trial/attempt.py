"""Letting an agent work until it ends or a limit stops it."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_agentbench.agents.claude_code import ClaudeCode
from pytest_agentbench.agents.codex import Codex
from pytest_agentbench.agents.hermes import Hermes
from pytest_agentbench.agents.openclaw import OpenClaw
from pytest_agentbench.agents.opencode import OpenCode
from pytest_agentbench.agents.react import React
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Agent, Audit, Job, Sandbox, Stopped
from pytest_agentbench.results.record import Status
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.model_connection import ModelConnection
from pytest_agentbench.trial.prompt import build_prompt, preamble
from pytest_agentbench.trial.redaction import Redactor

_GLANCE = 0.05
_SET_UP_BY_US = (ClaudeCode, Codex, Hermes, OpenClaw, OpenCode, React)


@dataclass(frozen=True)
class Ending:
    status: Status
    reason: str | None = None
    seconds: float | None = None
    notes: tuple[str, ...] = ()
    audit: Audit = field(default_factory=lambda: Audit({}))


def attempt(
    agent: Agent,
    sandbox: Sandbox,
    task: Task,
    line: ModelConnection | None,
    limits: Limits,
    folder: Path,
) -> Ending:
    """When this returns, no process of the agent's is left."""
    redact = Redactor(getattr(agent, "secrets", ())).text
    with ExitStack() as stack:
        log = stack.enter_context(closing(AgentLog(folder / "logs/agent.log")))
        opening = line and line.open(
            sandbox, folder, redact, built_in=isinstance(agent, _SET_UP_BY_US)
        )
        endpoint = stack.enter_context(opening) if opening else None
        job = Job(build_prompt(task), task, endpoint, log.write, preamble(task))
        work = _start(agent, sandbox, job)
        try:
            spent = _watch(work, line, limits.seconds)
            late = Ending("timeout", f"stopped at the time limit of {limits.seconds:g} s")
            ending = _ending(agent, work, log, redact) if work.done() else late
        finally:
            job.over.set()
        if line and line.cut:
            ending = Ending(*line.cut)
        try:
            sandbox.stop()
            ending = _audited(
                ending, sandbox.audit(thorough=ending.status == "agent_failed"), limits
            )
        except BenchError as error:
            ending = Ending("error", str(error))
        wait([work], timeout=0.5)  # For the last of its output.
    # An outage, whose fault a refusal was, and the last charges are known only once it is closed.
    ended_by_itself = ending.status in ("finished", "agent_failed") and not ending.audit.stopped_by
    if line and line.cut and (line.cut[0] == "error" or ended_by_itself):
        ending = replace(ending, status=line.cut[0], reason=line.cut[1])
    return replace(ending, seconds=round(spent, 3))


def _start(agent: Agent, sandbox: Sandbox, job: Job) -> Future[int]:
    """Run the agent in a thread, so that the limits hold even for one that hangs on the host."""
    work: Future[int] = Future()

    def run() -> None:
        try:
            work.set_result(agent.run(sandbox, job))
        except BaseException as error:
            work.set_exception(error)

    threading.Thread(target=run, name="agentbench-agent", daemon=True).start()
    return work


def _watch(work: Future[int], line: ModelConnection | None, limit: float) -> float:
    started = time.monotonic()
    while True:
        wait([work], timeout=_GLANCE)
        spent = time.monotonic() - started - (line.gateway.waited_seconds if line else 0)
        if work.done() or spent >= limit or (line and line.cut):
            return max(spent, 0)


def _ending(agent: Agent, work: Future[int], log: AgentLog, redact: Callable[[str], str]) -> Ending:
    if error := work.exception():
        log.write("".join(traceback.format_exception(error)).encode(errors="replace"))
        if isinstance(error, Stopped):
            return Ending("agent_failed", str(error))
        built_in = type(agent).__module__.startswith("pytest_agentbench.")
        if built_in or isinstance(error, BenchError):
            return Ending("error", describe(error))
        return Ending("agent_failed", f"it raised {describe(error)}")
    if status := work.result():
        said = redact(log.last_line)[:300]
        return Ending("agent_failed", f"it exited with status {status}{said and ': '}{said}")
    return Ending("finished")


def _audited(ending: Ending, audit: Audit, limits: Limits) -> Ending:
    names = {
        "memory_mb": f"the memory limit of {limits.memory_mb:,} MB",
        "processes": f"the limit of {limits.processes:,} processes and threads",
        "storage_mb": f"the disk limit of {limits.storage_mb:,} MB",
    }
    stopped_by = audit.stopped_by
    if audit.host_trouble:
        ending = Ending("error", f"{audit.host_trouble} while the agent worked")
    elif stopped_by and ending.status != "error":
        ending = Ending("agent_failed", f"stopped at {names[stopped_by]}")
    elif ending.status == "timeout":
        stopped_by = "seconds"
    elif ending.status == "agent_failed" and "memory_mb" in audit.hit:
        stopped_by = "memory_mb"
        ending = replace(ending, reason=f"it reached {names[stopped_by]}, and {ending.reason}")
    notes = tuple(f"a process was killed at {names[one]}" for one in audit.hit if one != stopped_by)
    return replace(ending, notes=notes, audit=replace(audit, stopped_by=stopped_by))
