"""You, at a shell, as the agent of a trial."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from pytest_agentbench.agents.baselines import Noop
from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.protocols import Job, Sandbox
from pytest_agentbench.core.text import printable
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.sandbox.supervised import SupervisedSandbox
from pytest_agentbench.trial.links import links_to_restore, restore_links

_EMPTY = "chmod -R u+rwX /workspace /outputs; find /workspace /outputs -mindepth 1 -delete"


class ShellAgent(Noop):
    """``left_by`` is the folder of a trial whose files it starts with."""

    name = "shell"

    def __init__(self, left_by: Path | None) -> None:
        self._left_by = left_by

    def run(self, sandbox: Sandbox, job: Job) -> int:
        if not isinstance(sandbox, SupervisedSandbox):
            raise ConfigError("this back end has no terminal. Use Docker or bubblewrap.")
        if self._left_by and job.turn == 1:
            self._restore(sandbox, TrialFiles.saved(job.task.path, self._left_by, ()), job)
        message = job.task.instruction if job.turn == 1 else job.prompt
        is_last = job.turn >= max(self.turns_taken(job.task), len(job.task.steps))
        after = "to run the checks" if is_last else "for the next turn"
        print(printable(f"\n{message.strip()}\n\nType exit {after}."), flush=True)
        if os.isatty(0):
            prompt = {"PS1": r"sandbox:\w\$ ", "TERM": os.environ.get("TERM", "xterm")}
            sandbox.interact(["bash", "--norc", "-i"], prompt)
        else:
            sandbox.run(["bash"], stdin=sys.stdin.buffer.read(), log=lambda data: os.write(1, data))
        return 0

    def _restore(self, sandbox: SupervisedSandbox, files: TrialFiles, job: Job) -> None:
        home = files.trial_dir.resolve()
        if job.task.steps:  # Only part of such a task's folder is stored, so nothing is removed.
            if (home / "workspace").is_dir():
                sandbox.upload(home / "workspace", ".")
            return
        links = links_to_restore(files)
        sandbox.run(_EMPTY)
        for name in ("workspace", "outputs"):
            if (home / name).is_dir():
                sandbox.upload(
                    home / name, f"/{name}", {f"{home}{one}" for one in links}.__contains__
                )
        restore_links(sandbox, links)
