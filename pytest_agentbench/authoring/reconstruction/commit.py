"""The workspace's files in the last git commit before the cut."""

from __future__ import annotations

import os
import subprocess
from datetime import datetime
from pathlib import Path


class Commit:
    """Empty where there is no git, no repository, no such commit or no time for the cut."""

    def __init__(self, workspace: Path, cut: datetime | None) -> None:
        self._workspace = workspace
        self.name = ""
        self.blobs: dict[str, str] = {}
        if cut is not None:
            # Commit times are whole seconds, so one in the cut's own second may be after it.
            before = f"--min-age={int(cut.timestamp()) - 1}"
            found = self._git("rev-list", "-1", "--first-parent", before, "HEAD")
            self.name = (found or b"").decode().strip()
        listing = self._git("ls-tree", "-rz", self.name) if self.name else None
        for line in (listing or b"").split(b"\0"):
            if line.startswith(b"100"):
                about, _, path = line.partition(b"\t")
                self.blobs[os.fsdecode(path)] = about.split()[2].decode()

    def read(self, path: str) -> bytes | None:
        return self._git("cat-file", "blob", self.blobs[path]) if path in self.blobs else None

    def _git(self, *arguments: str) -> bytes | None:
        environment = {key: value for key, value in os.environ.items() if key[:4] != "GIT_"}
        try:
            return subprocess.run(
                ["git", "-c", "core.fsmonitor=false", *arguments],
                cwd=self._workspace,
                env={**environment, "GIT_NO_LAZY_FETCH": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=60,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return None
