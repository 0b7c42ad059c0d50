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

    @property
    def backend(self) -> str:
        """For the parts that measure one back end."""
        return self.options.sandbox or "bubblewrap"

    def uses(self, backend: str) -> bool:
        """For the parts that measure each."""
        wanted = self.options.sandbox in (None, backend)
        return wanted and (backend != "docker" or docker_version() is not None)
