"""A logged conversation, whatever program wrote it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class Said:
    """A message that the user saw: no tool traffic, reasoning, subagent or injected text."""

    role: Literal["user", "assistant"]
    text: str
    time: datetime | None = None


@dataclass(frozen=True)
class Touched:
    """A file tool that succeeded. ``path`` is as logged: absolute, or from the conversation's cwd.

    ``before`` and ``after`` are the whole file, where the log has it; a read gives ``before``.
    ``replacements`` are an edit's (old, new) texts, in the order in which they were made.
    ``existed`` says whether the file was there before, and is None when the log does not tell.
    """

    action: Literal["read", "write", "edit", "delete"]
    path: str
    time: datetime | None = None
    existed: bool | None = None
    before: bytes | None = None
    after: bytes | None = None
    replacements: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Ran:
    """Any other tool call, a subagent's too. A shell ``command`` may have changed any file."""

    tool: str
    command: str = ""
    time: datetime | None = None


Event = Said | Touched | Ran


@dataclass(frozen=True)
class LoggedConversation:
    """``events`` are in their true order, and their times have a zone."""

    format: str
    events: tuple[Event, ...]
    cwd: str | None = None
