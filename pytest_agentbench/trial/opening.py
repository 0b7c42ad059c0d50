"""A saved trial, as checks see it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.agents.runtimes import python_packages
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.core.protocols import Sandbox
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.results.record import Status
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.links import links_to_restore, restore_links


@dataclass(frozen=True)
class SavedWork:
    """The folder that an agent's files were collected into, and what checks know of its run."""

    folder: Path
    status: Status
    distractors: Sequence[str]
    had_faults: bool


def open_trial(
    bench: Bench, task: Task, work: SavedWork, documents: DocumentCache | None = None
) -> Trial:
    files = TrialFiles.saved(task.path, work.folder, work.distractors)

    @contextmanager
    def fresh_sandbox(packages: Sequence[str]) -> Iterator[Sandbox]:
        bundles = [python_packages("check packages", "\n".join(packages))] if packages else []
        with bench.sandboxes.offline(task, bundles) as sandbox:
            links, home = links_to_restore(files), files.trial_dir.resolve()
            skipped = {str(found.resolve()) for path in files.added if (found := files.find(path))}
            skipped.update(f"{home}{path}" for path in links)
            for name in ("workspace", "outputs"):
                if (home / name).exists():  # An artifact store drops empty folders.
                    sandbox.upload(home / name, f"/{name}", skipped.__contains__)
            restore_links(sandbox, links)
            yield sandbox

    return Trial(
        task,
        files,
        documents or DocumentCache(bench.registry.readers),
        status=work.status,
        faults_on=work.had_faults,
        fresh_sandbox=fresh_sandbox,
        check_types=bench.registry.check_types,
    )
