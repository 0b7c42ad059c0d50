"""Reading every object of a repository that cannot be trusted."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.scratch import Scratch


def git_objects(git_dir: Path, largest: int) -> Iterator[tuple[str, bytes]]:
    """The id and content of each object: loose or packed, reachable or not.

    git runs in an empty repository of ours that borrows the object files, and so never sees the
    task's config, hooks, replacements or alternates.
    """
    if not (git := shutil.which("git")):
        raise TaskError("git is not installed. Install it")
    config = git_dir / "config"
    sha256 = config.is_file() and re.search(rb"(?i)objectformat\s*=\s*sha256", config.read_bytes())
    with Scratch() as ours:
        for name in ("objects", "refs"):
            (ours / name).mkdir()
        (ours / "HEAD").write_text("ref: refs/heads/main\n")
        if sha256:
            settings = "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\n"
            (ours / "config").write_text(settings)
        for entry in (git_dir / "objects").iterdir():
            if re.fullmatch("pack|[0-9a-f]{2}", entry.name):
                (ours / "objects" / entry.name).symlink_to(entry)
        with (
            (ours / "errors").open("wb") as errors,
            subprocess.Popen(
                [git, "cat-file", "--batch-all-objects", "--batch", "--unordered"],
                cwd=ours,
                env={"GIT_DIR": str(ours), "GIT_CONFIG_NOSYSTEM": "1", "PATH": os.defpath},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as process,
        ):
            assert process.stdout
            while header := process.stdout.readline().split():
                if len(header) < 3:  # A damaged object, of which git complains below.
                    continue
                left = int(header[2]) + 1
                if left <= largest:
                    yield header[0].decode(), process.stdout.read(left)[:-1]
                    continue
                while left and (part := process.stdout.read(min(left, largest))):
                    left -= len(part)
        said = (ours / "errors").read_text(errors="replace").strip().partition("\n")[0]
        if process.returncode or said.startswith(("error", "fatal")):
            raise TaskError(f"git says {said.replace(str(ours), '.git')!r}. Repair the repository")
