"""Why an agent stopped, and whether that counts against it."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import Agent, Audit, Sandbox, Stopped
from pytest_agentbench.results.record import Status
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.model_connection import ModelConnection


@dataclass(frozen=True)
class Ending:
    """Why the agent stopped, and what the sandbox says of its limits."""

    status: Status
    reason: str | None = None
    notes: tuple[str, ...] = ()
    audit: Audit = field(default_factory=lambda: Audit({}))


def ending_of(
    agent: Agent, work: Future[int], log: AgentLog, redact: Callable[[str], str]
) -> Ending:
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


def audited(ending: Ending, audit: Audit, limits: Limits) -> Ending:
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


def in_hindsight(ending: Ending, model: ModelConnection | None, sandbox: Sandbox) -> Ending:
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
