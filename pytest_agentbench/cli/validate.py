"""Find what is wrong with tasks, by reading them and by running them."""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.past import tell

if TYPE_CHECKING:
    from pytest_agentbench.authoring.mutation.testing import MutationTesting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a task, or a folder of tasks"
    )
    depth = parser.add_mutually_exclusive_group()
    depth.add_argument("--static", action="store_true", help="only read the tasks; run nothing")
    depth.add_argument(
        "--mutate", action="store_true", help="also grade changed copies of the solution's files"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="of --mutate's choices (0)")
    parser.add_argument("--judge", metavar="MODEL", help="with --mutate, have it score each copy")
    parser.add_argument(
        "--sandbox",
        default="auto",
        metavar="NAME",
        help="docker, bubblewrap, kubernetes or auto (the default)",
    )


def run(options: argparse.Namespace) -> int:
    with ExitStack() as stack:
        return _validate(options, stack)


def _mutation(options: argparse.Namespace, stack: ExitStack) -> MutationTesting | None:
    if not options.mutate:
        if options.judge or options.seed is not None:
            raise ConfigError("--judge and --seed are for mutation testing. Add --mutate.")
        return None
    from pytest_agentbench.authoring.mutation.testing import MutationTesting
    from pytest_agentbench.authoring.validation.project import project_readers
    from pytest_agentbench.core.config import config_here
    from pytest_agentbench.judging.judge import Judge
    from pytest_agentbench.models.spec import resolve_model

    judge = None
    if options.judge:
        judge = Judge(resolve_model(options.judge, config_here()), project_readers())
        stack.callback(judge.close)
    return MutationTesting(options.seed or 0, judge)


def _validate(options: argparse.Namespace, stack: ExitStack) -> int:
    from pytest_agentbench.authoring.validation.project import project_tasks
    from pytest_agentbench.authoring.validation.running import running_findings
    from pytest_agentbench.authoring.validation.static import static_findings

    def note_on(name: str, text: str) -> None:
        tell(f"note on {name}: {text}")

    if not (tasks := project_tasks(options.paths)):
        raise ConfigError(
            f"there is no task in {', '.join(map(str, options.paths))}. A task is a folder with "
            "a task.yaml or task.toml, or with an instruction.md beside evaluator/."
        )
    mutation = _mutation(options, stack)
    names = Counter(task.name for task in tasks)
    found: Counter[Path] = Counter()
    for task in tasks:
        name = task.name if names[task.name] == 1 else str(task)
        note = partial(note_on, name)
        running = () if options.static else running_findings(task, options.sandbox, note, mutation)
        for finding in chain(static_findings(task, note), running):
            print(printable(f"{name}: {finding.topic}: {finding.text}"), flush=True)
            found[task] += 1
    for line in mutation.totals() if mutation else ():
        tell(line)
    done = f"{counted(len(tasks), 'task')} {'read' if options.static else 'read and run'}"
    tell(f"{done}: {counted(found.total(), 'finding')}{f' in {len(found)}' if found else ''}")
    return 1 if found else 0
