"""What every part is given."""

from __future__ import annotations

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .machine import docker_version

BACKENDS = ("docker", "bubblewrap")
T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    scratch: Path
    options: argparse.Namespace

    def size(self, full: T, *, quick: T) -> T:
        return quick if self.options.quick else full

    def tasks_and_repeats(
        self, full: tuple[int, int], *, quick: tuple[int, int]
    ) -> tuple[int, int]:
        tasks, repeats = self.size(full, quick=quick)
        if self.options.trials:
            repeats = max(2, round(self.options.trials / tasks))
        return tasks, repeats

    @property
    def backend(self) -> str:
        """For the parts that measure one back end."""
        return self.options.sandbox or "bubblewrap"

    def uses(self, backend: str) -> bool:
        """For the parts that measure each."""
        wanted = self.options.sandbox in (None, backend)
        return wanted and (backend != "docker" or docker_version() is not None)
