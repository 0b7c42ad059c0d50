"""Programs from conda-forge, kept in our cache, so that a user installs nothing by hand."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from pytest_agentbench.core import loop
from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.sandbox.caching import exclusively, short_digest

_OLDEST_GLIBC = "2.28"


def fetch(specs: Sequence[str], architecture: str, target: str | None, progress: Progress) -> Path:
    """Return a folder with these packages, made to be mounted at ``target`` or used in place."""
    package = re.sub(r"[^\w.-].*", "", specs[0])
    name = f"{package}-{short_digest(specs, architecture, target)}"
    folder = cache_dir() / "programs" / name
    done = folder / ".complete"
    if done.exists():
        return folder
    with exclusively(name):
        if not done.exists():
            progress(f"fetching {', '.join(specs)} from conda-forge")
            shutil.rmtree(folder, ignore_errors=True)
            try:
                loop.call(_install(specs, architecture, folder, target))
            except Exception as error:
                cause = " ".join(str(error).split())
                raise SandboxError(
                    f"cannot fetch {', '.join(specs)} from conda-forge ({cause}). "
                    "Check the name, the version and this machine's network."
                ) from error
            done.touch()
    return folder


def require_glibc(said: str) -> None:
    """``said`` is the output of `getconf GNU_LIBC_VERSION` where the programs are to run."""
    found, least = (
        [int(one) for one in re.findall(r"\d+", text)] for text in (said, _OLDEST_GLIBC)
    )
    if found < least:
        raise SandboxError(
            f"the agent's programs need glibc {_OLDEST_GLIBC} or newer, and the task's image has "
            f"{said.strip() or 'none'}. Map it to a newer image under [images]."
        )


async def _install(specs: Sequence[str], machine: str, folder: Path, target: str | None) -> None:
    import rattler

    platform = rattler.Subdir("linux-aarch64" if machine in ("aarch64", "arm64") else "linux-64")
    build = rattler.BuildString("0")
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), build)
        for name, version in (("__unix", "0"), ("__linux", "4.18"), ("__glibc", _OLDEST_GLIBC))
    ]
    downloads = cache_dir() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        platforms=[platform, rattler.Subdir("noarch")],
        virtual_packages=system,
    )
    await rattler.install(
        records,
        folder,
        cache_dir=downloads / "packages",
        platform=platform,
        alternative_target_prefix=target,
        execute_link_scripts=False,
        show_progress=False,
    )
