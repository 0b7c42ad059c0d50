"""The failures that are ours or the user's, and so never count against an agent."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class BenchError(Exception):
    """A failure whose message names its cause and fix, and needs no traceback."""


class ConfigError(BenchError):
    """A mistake in the options or in agentbench.toml."""


class TaskError(BenchError):
    """A task directory that cannot be run as it is."""


class SandboxError(BenchError):
    """A sandbox that could not be made, or that was lost."""


class ModelError(BenchError):
    """A model endpoint that refuses us or stays unreachable."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?", or nothing when no choice is close."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, BenchError) else f"{type(error).__name__}: {error}"
