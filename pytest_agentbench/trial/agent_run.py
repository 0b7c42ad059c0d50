"""A trial's second phase: the agent works, under faults, until it ends or a limit stops it."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pytest_agentbench.agents.cli import Cli
from pytest_agentbench.agents.react import React
from pytest_agentbench.agents.tuned import TunedCli
from pytest_agentbench.conditions.last_faults import last_faults
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Agent, Audit, Endpoint, Job, Sandbox, Stopped
from pytest_agentbench.results.record import Status
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.model_connection import ModelConnection, ModelUse
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.preparing import Conditions
from pytest_agentbench.trial.prompt import build_prompt, preamble
from pytest_agentbench.trial.redaction import Redactor

_POLL_SECONDS = 0.05
_SET_UP_BY_US = (Cli, React, TunedCli)


@dataclass(frozen=True)
class Ending:
    """Why the agent stopped, and what the sandbox says of its limits."""

    status: Status
    reason: str | None = None
    notes: tuple[str, ...] = ()
    audit: Audit = field(default_factory=lambda: Audit({}))


@dataclass(frozen=True)
class AgentOutcome:
    """How the agent's work ended, how long it took, and what it used and met on the way."""

    ending: Ending
    started: datetime
    seconds: float
    model: ModelUse
    faults_met: list[dict[str, Any]]
    printed: str
    log_tail: str | None
    last_faults: list[str]


def run_agent(plan: TrialPlan, conditions: Conditions, folder: Path) -> AgentOutcome:
    """When this returns, no process of the agent's is left."""
    sandbox, redact = plan.sandbox, Redactor(plan.secrets).text
    source = plan.bench.source(plan.task.name, plan.name.variant, plan.agent)
    faults = plan.faults.in_force(
        sandbox, conditions.seeds, folder / "logs", plan.task.missing_tools
    )
    with faults as (clock, met), ExitStack() as stack:
        log = stack.enter_context(closing(AgentLog(folder / "logs/agent.log")))
        model, endpoint = None, None
        if source:
            model = ModelConnection(source, plan.budget, clock, internet=plan.has_internet)
            built_in = isinstance(plan.agent, _SET_UP_BY_US)
            endpoint = stack.enter_context(model.open(sandbox, folder, redact, built_in=built_in))
        session = AgentSession(plan, model, endpoint, log, redact)
        ending = session.take_turn(build_prompt(plan.task, plan.agent))
        ended = clock.logs[0].elapsed
        ending = session.stop(ending)
    told, label = getattr(plan.agent, "told", None), plan.variant.model or ""
    ending = _in_hindsight(ending, model, sandbox)
    has_crashed = ending.status in ("agent_failed", "timeout")
    return AgentOutcome(
        ending,
        clock.started,
        session.seconds,
        model.use(told, label) if model else ModelUse(),
        met,
        # A CLI prints events, with the output of its tools in them.
        printed="" if isinstance(plan.agent, _SET_UP_BY_US) else log.take_printed(),
        log_tail=log.last_lines or None if has_crashed else None,
        last_faults=last_faults(folder / "logs", ended) if has_crashed else [],
    )


class AgentSession:
    """An agent in its sandbox, with its model and its log. It takes one turn, and is stopped."""

    def __init__(
        self,
        plan: TrialPlan,
        model: ModelConnection | None,
        endpoint: Endpoint | None,
        log: AgentLog,
        redact: Callable[[str], str],
    ) -> None:
        self.seconds = 0.0
        self._plan = plan
        self._model = model
        self._endpoint = endpoint
        self._log = log
        self._redact = redact
        self._work: Future[int] = Future()

    def take_turn(self, prompt: str) -> Ending:
        plan, model, limit = self._plan, self._model, self._plan.limits.seconds
        job = Job(prompt, plan.task, self._endpoint, self._log, preamble(plan.task, plan.agent))
        work = self._work = _start(plan.agent, plan.sandbox, job)
        try:
            self.seconds = round(_wait_for(work, model, limit), 3)
            late = Ending("timeout", f"stopped at the time limit of {limit:g} s")
            ending = _ending(plan.agent, work, self._log, self._redact) if work.done() else late
        finally:
            job.over.set()
        return Ending(*model.stop_reason) if model and model.stop_reason else ending

    def stop(self, ending: Ending) -> Ending:
        """Kill what still runs, and see whether a limit of the sandbox was the real cause."""
        sandbox = self._plan.sandbox
        try:
            sandbox.stop()
            audit = sandbox.audit(thorough=ending.status == "agent_failed")
            ending = _audited(ending, audit, self._plan.limits)
        except BenchError as error:
            ending = Ending("error", str(error))
        wait([self._work], timeout=0.5)  # For the last of its output.
        return ending


def _in_hindsight(ending: Ending, model: ModelConnection | None, sandbox: Sandbox) -> Ending:
    """An outage, whose fault a refusal was, and the last charges are known only at the end."""
    ended_by_itself = ending.status in ("finished", "agent_failed") and not ending.audit.stopped_by
    if model and (late := model.stop_reason) and (late[0] == "error" or ended_by_itself):
        ending = replace(ending, status=late[0], reason=late[1])
    if ending.status != "error" and (trouble := getattr(sandbox.network, "trouble", None)):
        ending = replace(ending, status="error", reason=trouble)
    if hosts := sorted(getattr(sandbox.network, "refused", ())):
        note = f"refused private hosts ({', '.join(hosts[:5])}); [network] allow_hosts admits them"
        ending = replace(ending, notes=(*ending.notes, note))
    return ending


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


def _wait_for(work: Future[int], model: ModelConnection | None, limit: float) -> float:
    started = time.monotonic()
    while True:
        wait([work], timeout=_POLL_SECONDS)
        spent = time.monotonic() - started - (model.waited_seconds if model else 0)
        if work.done() or spent >= limit or (model and model.stop_reason):
            return max(spent, 0)


def _ending(agent: Agent, work: Future[int], log: AgentLog, redact: Callable[[str], str]) -> Ending:
    if error := work.exception():
        if isinstance(error, Stopped):
            return Ending("agent_failed", str(error))
        log.write("".join(traceback.format_exception(error)).encode(errors="replace"))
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
