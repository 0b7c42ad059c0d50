"""The turns of a trial's conversation, as they are stored."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pytest_agentbench.results.files import TURNS
from pytest_agentbench.results.steps import ToolCall

_LONGEST_CALL = 500


@dataclass(frozen=True)
class StoredTurn:
    """The user's ``message``, and the agent's ``answer``. The first message is the instruction."""

    message: str
    answer: str


def read_turns(folder: Path) -> list[StoredTurn]:
    return msgspec.convert(json.loads((folder / TURNS).read_bytes()), list[StoredTurn])


def transcript(
    turns: Sequence[StoredTurn],
    calls: Sequence[Sequence[ToolCall]] = (),
    *,
    without_last_answer: bool = False,
) -> str:
    """Markdown in which everything said is quoted, so that no answer can pass for a message."""
    parts = []
    for number, turn in enumerate(turns, 1):
        parts += [f"## User, turn {number}", _quoted(turn.message)]
        if made := calls[number - 1] if calls else ():
            lines = "\n".join(str(call)[:_LONGEST_CALL] for call in made)
            parts += [f"## Tool calls, turn {number}", _quoted(lines)]
        parts += [f"## Agent, turn {number}", _quoted(turn.answer)]
    return "\n\n".join(parts[:-2] if without_last_answer else parts) + "\n"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines() or [""])
