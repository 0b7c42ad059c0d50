"""Find what is wrong with tasks, by reading them and by running them."""

from __future__ import annotations

import argparse
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.past import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a task, or a folder of tasks"
    )
    parser.add_argument("--static", action="store_true", help="only read the tasks; run nothing")
    parser.add_argument(
        "--sandbox", default="auto", metavar="NAME", help="docker, bubblewrap or auto (the default)"
    )


def run(options: argparse.Namespace) -> int:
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
    names = Counter(task.name for task in tasks)
    found: Counter[Path] = Counter()
    for task in tasks:
        name = task.name if names[task.name] == 1 else str(task)
        note = partial(note_on, name)
        running = () if options.static else running_findings(task, options.sandbox, note)
        for finding in chain(static_findings(task, note), running):
            print(printable(f"{name}: {finding.topic}: {finding.text}"), flush=True)
            found[task] += 1
    done = f"{counted(len(tasks), 'task')} {'read' if options.static else 'read and run'}"
    tell(f"{done}: {counted(found.total(), 'finding')}{f' in {len(found)}' if found else ''}")
    return 1 if found else 0
