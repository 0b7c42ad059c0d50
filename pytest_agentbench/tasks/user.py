"""Reading a task's user.yaml."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.layout import find_file, inner_path, named_part
from pytest_agentbench.tasks.model import User, UserMessage
from pytest_agentbench.tasks.reading import read_yaml
from pytest_agentbench.tasks.validation import require_valid, without_blanks


class _TextKeys:
    """Facts have keys of their own, and their values too must stay as typed."""

    def __contains__(self, key: object) -> bool:
        return key != "max_turns"


def read_user(task: Path, warnings: list[str]) -> User | None:
    if not (path := find_file(task, "user.yaml", "user.yml")):
        return None
    data = without_blanks(read_yaml(path, text_keys=_TextKeys())) or {}
    if isinstance(data, dict) and isinstance(data.get("turns"), list):
        data["turns"] = [_as_typed(turn) for turn in data["turns"]]
    warnings += require_valid(data, "user", path)
    if "turns" in data:
        if others := sorted(data.keys() & {"goal", "knows", "persona", "max_turns"}):
            raise TaskError(
                f"{path} has both turns and {others[0]}, which is for a user whom a model plays. "
                "Keep one kind."
            )
        places = (f"{path}: turns[{index}].files" for index in range(len(data["turns"])))
        return User(tuple(_message(task, *one) for one in zip(data["turns"], places, strict=True)))
    if "goal" not in data:
        raise TaskError(f"{path} needs turns, a list of messages, or a goal and what it knows.")
    return User(
        goal=data["goal"].strip(),
        knows=tuple(_facts(data.get("knows", []))),
        persona=data.get("persona", "").strip(),
        max_turns=int(data.get("max_turns", User.max_turns)),
    )


def _as_typed(turn: Any) -> Any:
    """To YAML, a message with a colon in it is a mapping."""
    if isinstance(turn, dict) and len(turn) == 1:
        ((key, value),) = turn.items()
        if isinstance(value, str) and not get_close_matches(
            key.lower(), ("message", "files"), 1, 0.8
        ):
            return f"{key}: {value}"
    return turn


def _message(task: Path, turn: Any, where: str) -> UserMessage:
    if isinstance(turn, str):
        return UserMessage(turn.strip())
    given = turn.get("files", [])
    if isinstance(given, dict):
        files = [
            (inner_path(target.removeprefix("/workspace/"), where), named_part(task, source, where))
            for target, source in given.items()
        ]
    else:
        found = (
            named_part(task, one, where) for one in ([given] if isinstance(given, str) else given)
        )
        files = [("" if one.is_dir() else one.name, one) for one in found]
    return UserMessage(turn["message"].strip(), tuple(files))


def _facts(value: Any) -> Iterator[str]:
    """A line with a colon in it is a mapping to YAML, and a fact like any other to its author."""
    if isinstance(value, dict):
        yield from (f"{key}: {'; '.join(_facts(inner))}" for key, inner in value.items())
    elif isinstance(value, list):
        yield from (fact for inner in value for fact in _facts(inner))
    elif value is not None:
        yield str(value).strip()
