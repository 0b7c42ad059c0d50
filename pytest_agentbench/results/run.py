"""The run directory."""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.files import remove_tree, write_atomically, write_json
from pytest_agentbench.results.discovery import MANIFEST
from pytest_agentbench.results.record import FORMAT

RECORD = "trial.json"
SUMMARY = "summary.json"
RESERVE = 1 << 20
_SETTLED = "settled.txt"
_PLANNED = "planned.txt"


def trial_path(task: str, *axes: str | None) -> str:
    """A folder name that a person can read, and that no other trial gets on any file system."""
    words = [task, *filter(None, axes)]
    readable = "--".join(re.sub(r"[^\w.@-]+", "_", word) for word in words).lstrip(".")
    readable = readable.encode()[:200].decode(errors="ignore")
    return f"trials/{readable}-{hashlib.sha256(os.fsencode(chr(0).join(words))).hexdigest()[:6]}"


@dataclass(frozen=True)
class RunDirectory:
    path: Path

    @classmethod
    def choose(cls, chosen: Path | None, project: Path) -> RunDirectory:
        name = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        run = cls(chosen or project / ".agentbench" / "runs" / name)
        if any((run.path / name).exists() for name in ("trials", MANIFEST, SUMMARY)):
            raise run._taken()
        return run

    def begin(self, manifest: Mapping[str, Any]) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                (self.path / "trials").mkdir()
            except FileExistsError:
                raise self._taken() from None
            write_json(self.path / MANIFEST, {"format": FORMAT, **manifest})
            if self.path.parent.parent.name == ".agentbench":
                (self.path.parent.parent / ".gitignore").write_text("*\n")
        except OSError as error:
            with suppress(OSError):
                self.discard()
            raise ConfigError(
                f"cannot make the run directory {self.path}: {error.strerror}. "
                "Choose another with --bench-out."
            ) from None

    def hold(self) -> IO[bytes]:
        """Keep others from resuming the run for as long as the returned file is open."""
        file = (self.path / MANIFEST).open("rb")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise ConfigError(f"{self.path} is still running. Wait for it, or stop it.") from None
        except OSError:
            pass  # Some network file systems have no locks.
        return file

    @property
    def work(self) -> Path:
        """Holds what only a live run needs."""
        return self.path / ".work"

    def reserve_space(self) -> None:
        """Set aside room for the records of the trials that are under way if the disk fills."""
        with suppress(OSError):
            self.work.mkdir(exist_ok=True)
            (self.work / "reserve").write_bytes(os.urandom(RESERVE))

    def release_space(self) -> None:
        with suppress(OSError):
            (self.work / "reserve").unlink()

    def discard(self) -> None:
        """Take back ``begin``, for a run in which no trial started."""
        remove_tree(self.work)
        if not any((self.path / "trials").iterdir()):
            (self.path / "trials").rmdir()
            for name in (MANIFEST, _PLANNED):
                (self.path / name).unlink(missing_ok=True)
            if not any(self.path.iterdir()):
                self.path.rmdir()

    def planned(self, selected: int) -> int:
        """How many trials the run first selected. A resume with a narrower -k cannot tell."""
        with suppress(OSError, ValueError):
            if not self.planned_file.exists():
                self.plan(selected)
            return int(self.planned_file.read_text())
        return selected

    @property
    def planned_file(self) -> Path:
        return self.path / _PLANNED

    def plan(self, trials: int) -> None:
        write_atomically(self.planned_file, b"%d\n" % trials)

    def settle(self, last_round: int, trials: int) -> None:
        """Make a run in rounds whole with the trials that it has."""
        write_atomically(self.path / _SETTLED, b"%d\n" % last_round)
        self.plan(trials)

    @property
    def last_round(self) -> int | None:
        with suppress(OSError, ValueError):
            return int((self.path / _SETTLED).read_text())
        return None

    def planned_is_damaged(self) -> bool:
        file = self.planned_file
        return file.is_file() and not re.fullmatch(rb"\d{1,12}\r?\n", file.read_bytes())

    def save_summary(self, summary: Mapping[str, Any]) -> None:
        write_json(self.path / SUMMARY, summary)

    def _taken(self) -> ConfigError:
        return ConfigError(f"{self.path} already holds a run. Choose another with --bench-out.")
