"""The parts of a task that brings its own system and its own verifier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_agentbench.core.limits import Limits

MAIN = "main"
"""What a task's files call the agent's container."""


@dataclass(frozen=True)
class Build:
    context: Path
    dockerfile: Path
    args: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None
    seconds: float = 600


@dataclass(frozen=True)
class Access:
    """The outside hosts that may be reached, by name or pattern. None is all of them."""

    hosts: tuple[str, ...] | None = None

    def allows(self, host: str) -> bool:
        return self.hosts is None or any(fnmatchcase(host, one) for one in self.hosts)


@dataclass(frozen=True)
class Healthcheck:
    """One success is enough. The times are in seconds, and no ``command`` is no check."""

    command: tuple[str, ...]
    interval: float = 30
    timeout: float = 30
    retries: int = 3
    start_period: float = 0

    @classmethod
    def of_docker(
        cls, test: Sequence[str], retries: int, times: Mapping[str, float]
    ) -> Healthcheck:
        """``test`` starts with CMD, CMD-SHELL or NONE. To Docker, a 0 asks for the default."""
        kind, *words = test or ["NONE"]
        command = ("/bin/sh", "-c", *words) if kind == "CMD-SHELL" else tuple(words)
        given = {name: seconds for name, seconds in times.items() if seconds}
        return cls(command, retries=retries or cls.retries, **given)


@dataclass(frozen=True)
class Container:
    """An image, used as it was built. What is None here is as the image says.

    ``files`` are copied in before it starts: each a path there, and a file or folder.
    """

    image: str | Build
    limits: Limits
    workdir: str | None = None
    user: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    access: Access = field(default_factory=Access)
    entrypoint: tuple[str, ...] | None = None
    command: tuple[str, ...] | None = None
    files: tuple[tuple[str, Path], ...] = ()
    healthcheck: Healthcheck | None = None
    restarts: bool = False
    runs_once: bool = False
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hook:
    """A command that runs after the agent, to put evidence where it is collected from."""

    command: str
    service: str = MAIN
    timeout_sec: float = 60
    user: str | int | None = None


@dataclass(frozen=True)
class Artifact:
    source: str
    destination: str | None = None
    exclude: tuple[str, ...] = ()
    service: str | None = None


@dataclass(frozen=True)
class Verifier:
    """``tests`` are laid over /tests in order. With a ``container``, it runs apart."""

    tests: tuple[Path, ...]
    seconds: float = 600
    user: str | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    access: Access = field(default_factory=Access)
    container: Container | None = None
    hooks: tuple[Hook, ...] = ()
    artifacts: tuple[Artifact, ...] = ()


@dataclass(frozen=True)
class Step:
    """An instruction and its verifier. ``name`` is empty in a task that has only one.

    ``files`` go into the working directory first, and a setup.sh among them is run. Below a
    ``min_reward``, which is by the reward's name, no further step is taken.
    """

    name: str
    instruction: str
    verifier: Verifier
    seconds: float
    user: str | None = None
    access: Access = field(default_factory=Access)
    files: Path | None = None
    healthchecks: tuple[Healthcheck, ...] = ()
    min_reward: Mapping[str, float] = field(default_factory=dict)
    solution: Path | None = None
