"""Install the plugin and run the bundled tasks with the oracle. Arguments go to pytest."""

import os
import sys

from local_env import ROOT, run_module

MOST_WORKERS = 8


def workers() -> int:
    """One more than there are cores, since some trials wait for a download."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores + 1, MOST_WORKERS)


def tasks() -> list[str]:
    """All of them, after one that installs nothing and so is graded while the others do."""
    folders = sorted(one.parent for one in ROOT.glob("benchmark_tasks/*/instruction.md"))
    installs = ("solution/requirements.txt", "solution/programs.txt")
    first = [one for one in folders if not any((one / name).exists() for name in installs)][:1]
    return [str(one.relative_to(ROOT)) for one in dict.fromkeys([*first, *folders])]


if __name__ == "__main__":
    # Arguments may name tasks, or ask for what works only in one process, such as --pdb.
    arguments = sys.argv[1:] or [f"--numprocesses={workers()}", *tasks()]
    run_module("pytest", ["--agent=oracle", *arguments], ["--editable", "."])
