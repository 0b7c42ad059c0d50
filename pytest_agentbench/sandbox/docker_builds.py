"""Building a task's Dockerfile, once for each content.

The docker command does it, since only that can use BuildKit, which many Dockerfiles need.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import stat
import subprocess
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_agentbench.core.containers import Build
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.sandbox.caching import exclusively, short_digest
from pytest_agentbench.sandbox.docker_engine import LABEL, has_bridge
from pytest_agentbench.sandbox.docker_images import ensure_image, has_image
from pytest_agentbench.sandbox.image_names import recipe
from pytest_agentbench.sandbox.progress import LatestLine
from pytest_agentbench.tasks.reading import read_text

if TYPE_CHECKING:
    from docker import APIClient

_LAST_LINES = 25


def ensure_built(
    api: APIClient, build: Build, images: Mapping[str, str], progress: Progress
) -> str:
    """Return its tag."""
    made = recipe(read_text(build.dockerfile), build.args, images)
    bases = [ensure_image(api, name, progress) for name in made.images]
    digest = short_digest(made.text, _content(build.context), bases, dict(build.args), build.target)
    if not has_image(api, tag := f"agentbench-task:{digest}"):
        with exclusively(f"image-{digest}"):
            if not has_image(api, tag):
                progress(f"building {build.dockerfile} (once)")
                _build(build, made.text, tag, has_bridge(api), progress)
    return tag


def _content(context: Path) -> list[tuple[str, int, str]]:
    """As Docker sees it, which follows no link."""
    entries = []
    for folder, folders, files in os.walk(context):
        for path in (Path(folder, name) for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = os.readlink(path) if stat.S_ISLNK(mode) else ""
            if stat.S_ISREG(mode):
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").hexdigest()
            entries.append((str(path.relative_to(context)), mode, content))
    return sorted(entries)


def _build(build: Build, text: str, tag: str, has_bridge: bool, progress: Progress) -> None:
    if not (program := shutil.which("docker")):
        raise SandboxError(f"building {build.dockerfile} needs the docker command. Install it.")
    command = [program, "build", "--force-rm", f"--tag={tag}", f"--label={LABEL}.image=task"]
    command += [f"--build-arg={name}={value}" for name, value in build.args.items()]
    command += [f"--target={build.target}"] if build.target else []
    command += [] if has_bridge else ["--network=host"]
    last: deque[bytes] = deque(maxlen=_LAST_LINES)
    show = LatestLine(build.context.parent.name, progress)
    with Scratch() as scratch:
        (file := scratch / "Dockerfile").write_text(text, "utf-8")
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{build.dockerfile}.dockerignore", f"{file}.dockerignore")
        with subprocess.Popen(
            [*command, f"--file={file}", str(build.context)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            (timer := threading.Timer(build.seconds, process.terminate)).start()
            try:
                for line in process.stdout:
                    show(line)
                    last += [line[-500:]] if line.strip() else []
                is_late = timer.finished.is_set()
                process.wait()
            finally:
                timer.cancel()
                process.kill()
    if process.returncode:
        how = f"took over its build_timeout_sec of {build.seconds:g}" if is_late else "failed"
        ending = b"".join(last).decode(errors="replace").rstrip()
        raise SandboxError(f"building {build.dockerfile} {how}:\n{ending}")
