"""The disk that trials take when they leave a large seed as it is."""

from __future__ import annotations

import random
from collections.abc import Iterator
from pathlib import Path

from . import tasks
from .context import Context
from .figures import MB, Figure
from .processes import require
from .project import temporary_project, write_files

FILES = 20


def disk_used(*folders: Path) -> int:
    found = (path.lstat() for folder in folders for path in folder.rglob("*"))
    return sum({(one.st_dev, one.st_ino): one.st_blocks * 512 for one in found}.values())


def measure(context: Context) -> Iterator[Figure]:
    trials, megabytes = context.size((20, 20), quick=(3, 2))
    chance = random.Random(0)
    seed = {f"scan-{n}.bin": chance.randbytes(megabytes * MB // FILES) for n in range(FILES)}
    with temporary_project(context) as project:
        project.add_task("large", tasks.trivial())
        project.run(context.backend, "--agent=oracle", passes=1)
        write_files(project.root / "benchmark_tasks/large/workspace_seed", seed)
        before = disk_used(project.root, project.cache)
        run = project.run(
            context.backend, "--agent=oracle", f"--bench-repeats={trials}", passes=trials
        )
        used = (disk_used(project.root, project.cache) - before) / MB
        for trial in run.trials:
            workspace = run.folder / trial["path"] / "workspace"
            kept = {path.name: path.read_bytes() for path in workspace.glob("*.bin")}
            require(kept == seed, f"{trial['path']} does not hold the seed")
    yield Figure(f"{trials} trials of a {megabytes} MB seed", used, "MB", ("<", 2 * megabytes))
