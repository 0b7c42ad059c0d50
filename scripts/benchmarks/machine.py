"""What the figures were measured on."""

from __future__ import annotations

import functools
import os
import platform
import re
from pathlib import Path

from .processes import RunFailed, docker


@functools.cache
def docker_version() -> str | None:
    try:
        return docker("version", "--format={{.Server.Version}}")
    except RunFailed:
        return None


def describe() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{os.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"{memory / 2**30:.0f} GB, {platform.system()} {platform.release()}, "
        f"Python {platform.python_version()}, Docker {docker_version() or 'absent'}; "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )
