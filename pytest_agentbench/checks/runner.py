"""Validating a task's checks, and running them on a trial."""

from __future__ import annotations

import inspect
import itertools
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from pytest_agentbench.artifacts.reader import Unreadable
from pytest_agentbench.checks import functions
from pytest_agentbench.checks.arguments import PreparedArguments, prepare
from pytest_agentbench.checks.blame import caused_by_agents_data
from pytest_agentbench.checks.rewriting import FAILED, SKIPPED, RewriteAsserts
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import CheckSkipped, CheckType
from pytest_agentbench.core.errors import TaskError, describe, did_you_mean
from pytest_agentbench.results.files import RUN_ROOTS
from pytest_agentbench.results.record import CheckResult, CheckStatus
from pytest_agentbench.tasks.model import Check, Task

_LONGEST_DETAIL = 4000


def validate_checks(task: Task, types: Mapping[str, CheckType]) -> list[str]:
    """Return warnings, or raise TaskError. No code of the task is run."""
    return [*validate_listed(task, types), *validate_functions(task)]


def validate_listed(task: Task, types: Mapping[str, CheckType]) -> list[str]:
    file = task.path / "evaluator" / "checks.yaml"
    errors, warnings = [], []
    for check in task.checks:
        prepared = prepare(check, types)
        if not prepared.errors and (verify := types[check.type].verify):
            try:
                verify(prepared.args, task.path)
            except TaskError as error:
                prepared.errors.append(str(error))
        doubts = [] if prepared.errors else _stray_paths(task, prepared.paths)
        errors += [f"{file}: check {check.id}: {text}" for text in prepared.errors]
        warnings += [f"{file}: check {check.id}: {text}" for text in prepared.warnings + doubts]
    if errors:
        raise TaskError("\n".join(errors + warnings))
    return warnings


def validate_functions(task: Task) -> list[str]:
    declared = functions.declared(task.checks_module) if task.checks_module else []
    if not task.checks and not declared and not task.steps:
        raise TaskError(
            f"{task.path} has no check. List one under 'checks' in evaluator/checks.yaml, or "
            "define a check_*(trial) function in evaluator/checks.py."
        )
    if task.checks_module and not declared:
        return [f"{task.checks_module} defines no check_*(trial) function."]
    return []


def _stray_paths(task: Task, paths: list[str]) -> list[str]:
    roots = {path: path.partition("/")[0] for path in paths}
    return [
        f"{path} is in neither the task nor run_outputs/, run_workspace/ or run_logs/."
        + did_you_mean(root, RUN_ROOTS)
        for path, root in roots.items()
        if root not in RUN_ROOTS and not (task.path / root).exists()
    ]


def run_checks(
    task: Task, trial: Trial, types: Mapping[str, CheckType], rewrite: RewriteAsserts | None = None
) -> list[CheckResult]:
    results = list(each_result(task, trial, types, rewrite))
    taken: set[str] = set()
    for index, result in enumerate(results):
        numbered = (f"{result.id}_{number}" for number in itertools.count(2))
        free = next(one for one in itertools.chain([result.id], numbered) if one not in taken)
        taken.add(free)
        results[index] = replace(result, id=free)
    return results


def each_result(
    task: Task, trial: Trial, types: Mapping[str, CheckType], rewrite: RewriteAsserts | None = None
) -> Generator[CheckResult]:
    for check in task.checks:
        prepared = prepare(check, types)
        result = _result(check.id, partial(_run_listed, check, prepared, trial, types), trial)
        yield replace(result, required=prepared.required)
    if task.checks_module:
        yield from _run_functions(task.checks_module, trial, rewrite)


def _run_listed(
    check: Check, prepared: PreparedArguments, trial: Trial, types: Mapping[str, CheckType]
) -> object:
    if prepared.errors:
        raise TaskError(" ".join(prepared.errors))
    function = types[check.type].function
    trial.reads.source = _source_of(function)
    return function(trial, prepared.args)


def _source_of(function: Callable[..., object]) -> str | None:
    """The file of a user's check type. An exception in a built-in one is our own bug."""
    function = inspect.unwrap(getattr(function, "func", function))
    if not inspect.isroutine(function):
        function = type(function).__call__
    if not hasattr(function, "__code__") or function.__module__.startswith(f"{__package__}."):
        return None
    return str(function.__code__.co_filename)


def _run_functions(
    path: Path, trial: Trial, rewrite: RewriteAsserts | None
) -> Iterator[CheckResult]:
    trial.reads.source = str(path)
    try:
        with functions.loaded(path, rewrite) as found:
            for name, one in found.items():
                result = _result(name, partial(_call, one, trial), trial)
                yield replace(result, required=getattr(one, "required", False) is True)
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        detail = f"it could not be loaded: {describe(error)}{_line(error, path)}"
        yield CheckResult(path.name, "error", _printable(detail))


def _call(function: Callable[[Trial], object], trial: Trial) -> object:
    return function(trial)


def _result(id: str, check: Callable[[], object], trial: Trial) -> CheckResult:
    try:
        returned = check()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        status, detail = _verdict(error, trial)
        if status != "skipped":
            detail += _line(error, trial.task.checks_module)
        return CheckResult(id, status, _printable(detail))
    if returned is None:
        return CheckResult(id, "passed")
    if inspect.iscoroutine(returned):
        returned.close()
    # Passing a check that returned False, or whose body never ran, would be a made-up score.
    detail = f"it returned {type(returned).__name__}. Use assert, and return nothing."
    return CheckResult(id, "error", detail)


def _verdict(error: BaseException, trial: Trial) -> tuple[CheckStatus, str]:
    if isinstance(error, AssertionError | FAILED | Unreadable):
        return "failed", str(error) or "an assertion failed"
    if isinstance(error, CheckSkipped | SKIPPED):
        return "skipped", str(error)
    absent = FileNotFoundError | NotADirectoryError | IsADirectoryError
    if isinstance(error, absent) and isinstance(error.filename, str | Path):
        roots = (trial.outputs, trial.workspace, trial.logs, trial.services)
        if any(Path(error.filename).is_relative_to(root) for root in roots):
            name = trial.name_of(error.filename)
            cause = trial.files.why_left_out(name) or error.strerror
            return "failed", f"expected {name} to be readable, but found: {cause}"
    if caused_by_agents_data(error, trial):
        return "failed", f"the agent's data is not as the check expects: {_spelled(error)}"
    return "error", describe(error)


def _spelled(error: BaseException) -> str:
    return describe(error) if str(error) else type(error).__name__


def _line(error: BaseException, module: Path | None) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == str(module)]
    return f" ({module.name}, line {lines[-1]})" if module and lines else ""


def _printable(detail: str) -> str:
    if len(detail) > _LONGEST_DETAIL:
        detail = (
            f"{detail[:_LONGEST_DETAIL]}... ({len(detail) - _LONGEST_DETAIL:,} more characters)"
        )
    return detail.encode("utf-8", "backslashreplace").decode()
