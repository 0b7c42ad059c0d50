"""A trial's first phase: its services and set-up, its random seeds, and its distractors."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_agentbench.conditions.noise import Manifest, make_distractors
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.files import write_json
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.tasks.reading import read_text
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.containers import start_main
from pytest_agentbench.trial.plan import TrialPlan
from pytest_agentbench.trial.services import Services, running_services
from pytest_agentbench.trial.steps import own_sandbox, set_up
from pytest_agentbench.trial.workdir import copy_workdir

_SETUP_SECONDS = 600
# Or the distractors would be the files that were changed last.
_SAME_CHANGE_TIME = "find . -type f -print0 | sort -z | xargs -0 chmod u+r"
_OWN_LOG = "logs/container.log"
# From a file that is then removed, so that a script may name its own interpreter.
_RUN_SCRIPT = """
exec 2>&1; file=$(mktemp); cat >"$file"; chmod +x "$file"; trap 'rm -f "$file"' EXIT
if [[ $(head -c2 "$file") == '#!' ]]; then "$file"; else bash -e "$file"; fi </dev/null"""


@dataclass(frozen=True)
class Conditions:
    """The running services, the seeds of the faults and the noise, and the added distractors."""

    services: Services
    seeds: dict[str, int]
    distractors: Manifest


@contextmanager
def prepare(plan: TrialPlan, folder: Path) -> Iterator[Conditions]:
    """On leaving, the services' sandboxes are closed."""
    task, repeat = plan.task, plan.variant.repeat
    with running_services(plan, folder) as services, ExitStack() as stack:
        if task.setup:
            _set_up(plan.sandbox, task.setup, folder)
        if isinstance(plan.sandbox, ImageSandbox):
            start_main(plan.sandbox, stack.enter_context(closing(AgentLog(folder / _OWN_LOG))))
        if task.steps:
            set_up(own_sandbox(plan), task.steps[0], folder)
        seed = derive(plan.noise.seed or 0, task.name, repeat, "noise")
        distractors = _add_noise(plan, seed)
        write_json(folder / "logs/noise.json", distractors.to_json())
        seeds = {**plan.faults.seeds(task.name, repeat), "noise": seed}
        yield Conditions(services, seeds, distractors)


def _add_noise(plan: TrialPlan, seed: int) -> Manifest:
    task, sandbox, level = plan.task, plan.sandbox, plan.noise.level
    with Scratch(large=True) as scratch:
        (made := scratch / "made").mkdir()
        if isinstance(sandbox, ImageSandbox) and level != "normal":
            copy_workdir(sandbox, scratch / "seed")
            task = replace(task, seed_dir=scratch / "seed")
        distractors = make_distractors(task, level, seed, made, plan.bench.settings.conditions)
        if os.listdir(made) and isinstance(sandbox, ImageSandbox):
            sandbox.put(made, ".")
        elif os.listdir(made):
            sandbox.upload(made, "/workspace")
            sandbox.run(_SAME_CHANGE_TIME)
    return distractors


def _set_up(sandbox: Sandbox, script: Path, folder: Path) -> None:
    with closing(AgentLog(folder / "logs/setup.log")) as log:
        done = sandbox.run(_RUN_SCRIPT, stdin=read_text(script), timeout=_SETUP_SECONDS, log=log)
    if done.exit_code:
        how = (
            f"took over {_SETUP_SECONDS} s"
            if done.timed_out
            else f"exited with status {done.exit_code}"
        )
        raise TaskError(f"the set-up script {script} {how}:\n{log.last_lines}")
