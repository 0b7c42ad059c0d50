"""The steps of a task that brings its own verifier: each is a turn, and is verified at once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.core.containers import MAIN, Step
from pytest_agentbench.core.errors import BenchError, SandboxError, TaskError
from pytest_agentbench.core.files import write_json
from pytest_agentbench.core.protocols import Stopped
from pytest_agentbench.results.rewards import VERIFICATION, StepResult
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.containers import await_health
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.verifying import restrict, verify
from pytest_agentbench.trial.workdir import without_distractors

if TYPE_CHECKING:
    from pytest_agentbench.trial.agent_run import AgentSession
    from pytest_agentbench.trial.preparing import Conditions

_SETUP_SECONDS = 600
_CLEAR = "install -d -m 777 /logs/verifier; find /tests /logs/artifacts -mindepth 1 -delete"


def own_sandbox(plan: TrialPlan) -> ImageSandbox:
    if not isinstance(plan.sandbox, ImageSandbox):
        raise SandboxError("a task with steps needs its own container, and this sandbox is not it.")
    return plan.sandbox


def set_up(sandbox: ImageSandbox, step: Step, folder: Path) -> None:
    restrict(sandbox, sandbox.container.access)
    if step.files:
        sandbox.put(step.files, ".")
    if step.files and (step.files / "setup.sh").is_file():
        with closing(AgentLog(folder / f"logs/setup-{step.name.replace('/', '-')}.log")) as log:
            done = sandbox.execute("bash setup.sh", user=step.user, timeout=_SETUP_SECONDS, log=log)
        if done.exit_code:
            status = f"exited with status {done.exit_code}"
            raise TaskError(f"the setup.sh of step {step.name} {status}:\n{log.last_lines}")
    for check in step.healthchecks:
        await_health(sandbox, check, user=step.user)


def take_steps(
    session: AgentSession, plan: TrialPlan, conditions: Conditions, folder: Path
) -> None:
    """The results are stored, and grading reads them. The first step has been set up."""
    results: list[StepResult] = []
    try:
        for result in _verified(session, plan, conditions, folder):
            results.append(result)
    except Stopped:
        pass  # By one of its limits, which the session will name.
    except BenchError as error:
        results.append(StepResult("", error=str(error)))
    steps, last = plan.task.steps, results[-1] if results else None
    if not last or not (last.error or _falls_short(last, steps[len(results) - 1])):
        # Only a task's own rule may keep a step out of the mean.
        names = dict.fromkeys(last.rewards if last else ["reward"], 0.0)
        why = "the agent was stopped before this could be verified"
        results += [StepResult(step.name, names, output=why) for step in steps[len(results) :]]
    write_json(folder / VERIFICATION, list(map(asdict, results)))


def _verified(
    session: AgentSession, plan: TrialPlan, conditions: Conditions, folder: Path
) -> Iterator[StepResult]:
    sandbox, steps = own_sandbox(plan), plan.task.steps
    containers = {MAIN: sandbox, **conditions.services.containers}
    for step in steps:
        if step is not steps[0]:
            with session.without_faults():
                sandbox.execute(_CLEAR, user="0")
                set_up(sandbox, step, folder)
        restrict(sandbox, step.access)
        sandbox.begin_turn(step.user)
        session.start_over(step.instruction, plan.bench.settings.timeout or step.seconds)
        sandbox.end_turn()
        if session.ending.status == "error":
            return
        with session.without_faults(), without_distractors(sandbox, conditions.distractors):
            restrict(sandbox, sandbox.container.access)
            yield (result := verify(plan, step, containers, folder))
        if result.error or _falls_short(result, step) or not session.can_start_over:
            return


def _falls_short(result: StepResult, step: Step) -> bool:
    return any(result.rewards.get(name, -math.inf) < one for name, one in step.min_reward.items())
