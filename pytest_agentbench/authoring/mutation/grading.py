"""Grading each changed copy, with the task's checks and maybe a judge."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from statistics import fmean

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.authoring.mutation.excuses import read_excuses
from pytest_agentbench.authoring.mutation.mutants import Attempts, Mutant, Mutants
from pytest_agentbench.checks.runner import each_result
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.judging.judge import Judge
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.record import CheckResult
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.edits import fresh_imports
from pytest_agentbench.trial.opening import SavedWork, open_trial

_AGAINST = ("failed", "error")


@dataclass(frozen=True)
class Outcome:
    """``objection`` is a check that did not pass. ``judged`` is the score before and after."""

    mutant: Mutant
    objection: CheckResult | None
    excuse: str | None
    judged: tuple[float, float] | None


def grade_mutants(
    bench: Bench,
    task: Task,
    attempts: Attempts,
    seed: int,
    judge: Judge | None,
    note: Progress,
) -> Iterator[Outcome]:
    excuses = read_excuses(task)
    documents = DocumentCache(bench.registry.readers)
    mutants = Mutants(task, attempts, documents, seed, note)
    files = mutants.solved
    with Scratch(large=True) as scratch, fresh_imports(task.path):
        # With the files' real names, which a stored trial may not have.
        shutil.copytree(files.trial_dir, folder := scratch / "trial", symlinks=True)
        work = SavedWork(folder, "finished", (), had_faults=False)
        for mutant in mutants:
            before = _judged(judge, task, files, mutant.file) if judge else None
            with _in_place(mutant, TrialFiles(task.path, folder), documents):
                trial = open_trial(bench, task, work, documents)
                with closing(each_result(task, trial, bench.registry.check_types)) as results:
                    objection = next((one for one in results if one.status in _AGAINST), None)
                after = _judged(judge, task, trial.files, mutant.file) if judge else None
            excuse = next((one.reason for one in excuses if one.covers(mutant)), None)
            scores = None if before is None or after is None else (before, after)
            yield Outcome(mutant, objection, excuse, scores)


@contextmanager
def _in_place(mutant: Mutant, files: TrialFiles, documents: DocumentCache) -> Iterator[None]:
    paths = list(filter(None, map(files.find, (mutant.file, *mutant.twins))))
    asides = [files.trial_dir.parent / f"aside{number}" for number in range(len(paths))]
    for path, aside in zip(paths, asides, strict=True):
        path.rename(aside)
        if mutant.content is not None:
            path.write_bytes(mutant.content)
            shutil.copymode(aside, path)
        documents.forget(path)
    yield
    for path, aside in zip(paths, asides, strict=True):
        aside.replace(path)
        documents.forget(path)


def _judged(judge: Judge, task: Task, files: TrialFiles, name: str) -> float | None:
    """The mean of the rubrics that cover this file, if any does."""
    rubrics = [
        one for one in task.rubrics if f"{name}/".startswith(f"{one.output_file.rstrip('/')}/")
    ]
    verdicts = judge.judge(task.instruction, rubrics, files)
    if failed := [one for one in verdicts if one.status == "error"]:
        raise BenchError(f"the judge failed on {name}: {failed[0].detail}")
    scores = [one.score for one in verdicts if one.score is not None]
    return fmean(scores) if scores else None
