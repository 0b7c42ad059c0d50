"""An agent's answer: the file that it wrote, or its last reply, or what it printed."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.results.files import ANSWER, TRAJECTORY
from pytest_agentbench.results.steps import Step, last_reply


def write_answer(folder: Path, steps: Sequence[Step], printed: str) -> None:
    if (own := folder / "logs/agent/answer.md").is_file():
        shutil.copyfile(own, folder / ANSWER)
    else:
        write_atomically(folder / ANSWER, (last_reply(steps) or printed).encode(errors="replace"))


def add_missing_answer(folder: Path) -> None:
    """For a trial that the first release stored, which kept no standard output apart."""
    if (folder / ANSWER).exists():
        return
    steps, printed = [], ""
    with suppress(OSError, ValueError, KeyError):
        steps = json.loads((folder / TRAJECTORY).read_bytes())["steps"]
        if not (folder / "recording.jsonl.gz").exists():
            printed = (folder / "logs/agent.log").read_bytes().decode(errors="replace")
    write_answer(folder, steps, printed)
