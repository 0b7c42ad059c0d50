"""An agent's answers: the file that it wrote, or its last reply, or what it printed."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pytest_agentbench.core.files import write_atomically, write_json
from pytest_agentbench.results.files import ANSWER, CONVERSATION, RECORDING, TRAJECTORY, TURNS
from pytest_agentbench.results.steps import Step, last_reply, tool_calls
from pytest_agentbench.results.turns import StoredTurn, transcript

OWN_ANSWER = "/logs/answer.md"
LONGEST_IN_A_TURN = 1 << 20


def last_answer(folder: Path, otherwise: str) -> str:
    """Write the answer of the last turn, and return it, or its start if it is very long."""
    if not (own := folder / "logs/agent/answer.md").is_file():
        write_atomically(folder / ANSWER, otherwise.encode(errors="replace"))
        return otherwise
    with shutil.copyfile(own, folder / ANSWER).open("rb") as file:
        return file.read(LONGEST_IN_A_TURN).decode(errors="replace")


def write_conversation(folder: Path, turns: Sequence[StoredTurn], steps: Sequence[Step]) -> None:
    write_json(folder / TURNS, list(map(asdict, turns)))
    calls = [tool_calls(steps, number) for number in range(1, len(turns) + 1)]
    write_atomically(folder / CONVERSATION, transcript(turns, calls).encode(errors="replace"))


def add_missing_answer(folder: Path, instruction: str) -> None:
    """For a trial that the first release stored, which kept no standard output apart."""
    if (folder / ANSWER).exists():
        return
    steps, printed = [], ""
    with suppress(OSError, ValueError, KeyError):
        steps = json.loads((folder / TRAJECTORY).read_bytes())["steps"]
        if not (folder / RECORDING).exists():
            printed = (folder / "logs/agent.log").read_bytes().decode(errors="replace")
    answer = last_answer(folder, last_reply(steps) or printed)
    write_conversation(folder, [StoredTurn(instruction.strip(), answer)], steps)
