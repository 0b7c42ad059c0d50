"""The record of what we added, and finding it again once the agent is done."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_agentbench.results.files import RUN_ROOTS


@dataclass(frozen=True)
class Distractor:
    """Paths start at the workspace.

    ``distinctive`` is false if honest work could have the same bytes: it is an exact copy of an
    original, or tiny. Such a file is ours only as long as it keeps its name.
    """

    path: str
    source: str
    kind: str
    sha256: str
    size: int
    distinctive: bool


@dataclass(frozen=True)
class Manifest:
    level: str
    seed: int
    distractors: tuple[Distractor, ...] = ()

    def to_json(self) -> dict[str, Any]:
        entries = [
            {"path": one.path, "source": one.source, "kind": one.kind, "sha256": one.sha256}
            for one in self.distractors
        ]
        return {"level": self.level, "seed": self.seed, "distractors": entries}

    def locate(self, trial_dir: Path) -> frozenset[str]:
        """Our unchanged files, wherever they are now, and the folders that hold nothing else."""
        ours: set[str] = set()
        for root in ("run_workspace", "run_outputs") if self.distractors else ():
            top = trial_dir / RUN_ROOTS[root]
            for folder, folders, files in os.walk(top, topdown=False):
                here = Path(root, Path(folder).relative_to(top)).as_posix()
                ours.update(f"{here}/{one}" for one in files if self._is_ours(Path(folder, one)))
                inside = [f"{here}/{one}" for one in (*folders, *files)]
                if here != root and inside and ours.issuperset(inside):
                    ours.add(here)
        return frozenset(ours)

    def _is_ours(self, file: Path) -> bool:
        if not file.is_file():
            return False
        size = file.stat().st_size
        digests = {
            one.sha256
            for one in self.distractors
            if one.size == size and (one.distinctive or Path(one.path).name == file.name)
        }
        return bool(digests) and hashlib.sha256(file.read_bytes()).hexdigest() in digests
