"""Running a task's own verifier, once the agent's turn is over."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.core import loop
from pytest_agentbench.core.containers import MAIN, Access, Step, Verifier
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.network import names
from pytest_agentbench.network.router import NO_SUCH_NAME, NetworkRouter
from pytest_agentbench.results.rewards import StepResult, read_rewards, read_tests, score_of
from pytest_agentbench.sandbox.image_sandbox import ImageSandbox
from pytest_agentbench.tasks.harbor.uploads import ignored_in
from pytest_agentbench.trial.agent_log import AgentLog
from pytest_agentbench.trial.artifacts import collect_artifacts, hand_over
from pytest_agentbench.trial.containers import start_main
from pytest_agentbench.trial.plan import TrialPlan

_LOGS = "/logs/verifier"
_OUTPUT = "test-stdout.txt"
# Other files there may be the verifier's input.
_CLEAR = f"""
for folder in /logs {_LOGS} /tests; do [ -d $folder -a ! -L $folder ] || rm -f $folder; done
mkdir -p {_LOGS} && chmod 777 {_LOGS} && cd {_LOGS} &&
  rm -rf reward.txt reward.json ctrf*.json {_OUTPUT}
"""
_RUN = f"(/tests/test.sh) >{_LOGS}/{_OUTPUT} 2>&1"
_LAST_BYTES, _LAST_LINES = 3000, 15


def verify(
    plan: TrialPlan, step: Step, containers: Mapping[str, ImageSandbox], folder: Path
) -> StepResult:
    """Raises Stopped if a limit has stopped the sandbox."""
    verifier, main = step.verifier, containers[MAIN]
    kept, logs = folder / "artifacts" / step.name, folder / "logs/verifier" / step.name
    notes = collect_artifacts(verifier, containers, kept)
    try:
        if verifier.container:
            with (
                plan.bench.sandboxes.of_container(plan.task, verifier.container) as apart,
                closing(AgentLog(folder / "logs/verifier-container.log")) as log,
            ):
                start_main(apart, log)
                hand_over(verifier, main, kept, apart)
                result = _run(verifier, apart, logs)
        else:
            result = _run(verifier, main, logs)
    except TaskError as error:
        whose = f"the verifier of step {step.name}" if step.name else "the verifier"
        said = f"The end of its output:\n{end}" if (end := _output(logs)) else "It printed nothing."
        result = StepResult("", tests=read_tests(logs), error=f"{whose} {error}. {said}")
    return replace(result, name=step.name, notes=[*notes, *result.notes])


def restrict(sandbox: ImageSandbox, access: Access) -> NetworkRouter:
    router = sandbox.network
    assert isinstance(router, NetworkRouter)
    if router.policy.only != access:
        loop.call(router.restrict(access))
    return router


def _run(verifier: Verifier, sandbox: ImageSandbox, logs: Path) -> StepResult:
    if (cleared := sandbox.execute(_CLEAR, user="0")).exit_code:
        raise TaskError(f"could not be given an empty {_LOGS}: {cleared.stderr.strip()}")
    for tests in verifier.tests:
        sandbox.put(tests, "/tests", ignored_in(tests))
    sandbox.execute(["chmod", "+x", "/tests/test.sh"], user="0")
    router = restrict(sandbox, verifier.access)
    failures = router.failures = {}
    done = sandbox.execute(
        _RUN, user=verifier.user, env=verifier.env, timeout=verifier.seconds, watched=True
    )
    router.failures = None
    sandbox.collect(_LOGS, logs)
    sandbox.execute(["rm", "-rf", _LOGS], user="0")
    if done.timed_out:
        raise TaskError(f"took over its timeout_sec of {verifier.seconds:g}")
    asked = set(map(names.asked_for, list(sandbox.lookups)))
    failed = {host: why for host, why in list(failures.items()) if host in asked}
    try:
        result = StepResult("", read_rewards(logs), read_tests(logs), _output(logs))
    except TaskError as error:
        raise TaskError(f"{error}{_listed(failed, ', and could not reach ')}") from None
    if score_of(result.rewards) <= 0 and (ours := _downloads(failed, verifier, sandbox, logs)):
        raise TaskError(_listed(ours, "gave 0 after its downloads failed: it could not reach "))
    if failed and score_of(result.rewards) < 1:
        return replace(result, notes=[_listed(failed, "the verifier could not reach ")])
    return result


def _downloads(
    failed: Mapping[str, str], verifier: Verifier, sandbox: ImageSandbox, logs: Path
) -> dict[str, str]:
    """Of the hosts that failed it, those that the verifier needed, and not the agent's code."""
    ran = any(logs.glob("ctrf*.json"))
    details = "\n".join(test.detail for test in read_tests(logs)) if failed else ""

    def is_agents(host: str) -> bool:
        search = ["grep", "-rqsF", "--", host, sandbox.workdir]
        is_in_its_files = sandbox.workdir != "/" and not sandbox.execute(search, user="0").exit_code
        return is_in_its_files and not _mention(verifier.tests, host)

    return {
        host: why
        for host, why in failed.items()
        # If its tests ran, it had its tools, whatever else it could not get.
        if (not ran or host in details) and not ((ran or why == NO_SUCH_NAME) and is_agents(host))
    }


def _mention(folders: Iterable[Path], host: str) -> bool:
    files = (one for folder in folders for one in folder.rglob("*") if one.is_file())
    return any(host.encode() in file.read_bytes() for file in files)


def _listed(failed: Mapping[str, str], opening: str) -> str:
    hosts = ", ".join(f"{host} ({why})" for host, why in sorted(failed.items())[:5])
    return hosts and opening + hosts


def _output(logs: Path) -> str:
    with suppress(OSError), (logs / _OUTPUT).open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _LAST_BYTES))
        return "\n".join(file.read().decode(errors="replace").strip().splitlines()[-_LAST_LINES:])
    return ""
