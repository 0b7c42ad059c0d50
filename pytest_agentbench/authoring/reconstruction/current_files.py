"""The workspace as it is now."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.tasks.leftovers import is_system_file

_MOST_FILES = 20_000
_MOST_MEGABYTES = 500
# Any of these can tell of the work after the cut, whatever its times are.
_STATE = frozenset(
    {".git", ".hg", ".svn", ".jj", ".claude", ".claude.json", ".codex", ".opencode", ".cursor"}
    | {".gemini", ".specstory", ".agentbench", ".venv", "node_modules", ".pytest_cache"}
    | {".mypy_cache", ".ruff_cache", "session_chat_history.json"}
)


@dataclass
class CurrentFiles:
    """``others`` are links and special files, which are never followed or opened."""

    files: dict[str, os.stat_result] = field(default_factory=dict)
    empty_folders: dict[str, os.stat_result] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def is_state(path: str) -> bool:
    return any(
        name in _STATE or name.startswith(".aider") or is_system_file(name)
        for name in path.split("/")
    )


def scan(workspace: Path, log: Path, is_dropped: Callable[[str], bool]) -> CurrentFiles:
    present, folders, size, log_status = CurrentFiles(), [workspace], 0, log.stat()
    while folders:
        for entry in sorted(folders.pop().iterdir()):
            path, status = entry.relative_to(workspace).as_posix(), entry.lstat()
            if is_dropped(path):
                present.left_out[path] = "--drop"
            elif is_state(path):
                present.left_out[path] = "a tool's own state"
            elif os.path.samestat(status, log_status) or _is_copy(entry, status, log):
                present.left_out[path] = "the log"
            elif stat.S_ISDIR(status.st_mode):
                folders.append(entry)
                if not any(entry.iterdir()):
                    present.empty_folders[path] = status
            elif stat.S_ISREG(status.st_mode):
                present.files[path] = status
                size += status.st_size
            else:
                present.others.append(path)
            if len(present.files) > _MOST_FILES or size > _MOST_MEGABYTES * 10**6:
                raise ConfigError(
                    f"{workspace} holds more than {_MOST_FILES:,} files or {_MOST_MEGABYTES} MB. "
                    "Leave out what the task does not need with --drop PATH."
                )
    return present


def _is_copy(entry: Path, status: os.stat_result, log: Path) -> bool:
    alike = stat.S_ISREG(status.st_mode) and status.st_size == log.stat().st_size
    return alike and entry.read_bytes() == log.read_bytes()
