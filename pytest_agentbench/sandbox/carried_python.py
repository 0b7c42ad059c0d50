"""A Python for the supervisor in an image that a task brings, which may have none.

It comes with its own C library and loader, so it runs on any Linux image, and it is on no PATH.
"""

from __future__ import annotations

import io
import tarfile
import tempfile
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pytest_agentbench.core.protocols import Progress, Store
from pytest_agentbench.sandbox import conda
from pytest_agentbench.sandbox.caching import exclusively, short_digest

if TYPE_CHECKING:
    from docker import APIClient

PLACE = "/opt/agentbench/supervisor"
PYTHON = f"{PLACE}/python"
"""A script that runs it, for an image that has bash."""

_VERSION = "3.12"
COMMAND = (
    f"{PLACE}/libc/loader",
    "--library-path",
    f"{PLACE}/libc:{PLACE}/lib",
    f"{PLACE}/bin/python{_VERSION}",
)
_LIBRARIES = ("ffi", "z", "ssl", "crypto")
_OF_LIBC = ("c", "m", "dl", "rt", "util", "pthread", "resolv", "nss_dns", "nss_files")
_UNUSED = {"ensurepip", "idlelib", "lib2to3", "site-packages", "test", "tkinter", "pydoc_data"}


def volume(api: APIClient, store: Store, image: str, machine: str, progress: Progress) -> str:
    """The volume that holds it. A container of ``image`` is made to fill it, and never started."""
    from docker.types import Mount

    sysroot = "aarch64" if machine == "arm64" else "64"
    packages = f"python {_VERSION}.*", f"sysroot_linux-{sysroot} 2.28.*"
    key = f"supervisor-{short_digest(packages, COMMAND, _LIBRARIES, _OF_LIBC)}"
    if found := store.find(key):
        return found
    with exclusively(f"{store.id}-{key}"), tempfile.TemporaryFile() as archive:
        if found := store.find(key):
            return found
        _pack(conda.fetch(packages, machine, PLACE, progress), archive)
        archive.seek(0)
        config = api.create_host_config(mounts=[Mount(PLACE, store.begin(key), no_copy=True)])
        container = api.create_container(image, entrypoint=["none"], host_config=config)["Id"]
        try:
            api.put_archive(container, PLACE, archive)
        finally:
            api.remove_container(container, force=True, v=True)
        return store.finish(key)


def _pack(folder: Path, into: IO[bytes]) -> None:
    def wanted(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = entry.name.rpartition("/")[2]
        entry.uid = entry.gid = 0
        entry.mode |= 0o555
        return None if name in _UNUSED or name.startswith("config-") else entry

    (libc,) = folder.glob("*-conda-linux-gnu/sysroot/lib64")
    sources = {
        "libc/loader": next(libc.glob("ld-*.so")),
        **{f"libc/{one.name}": one for name in _OF_LIBC for one in libc.glob(f"lib{name}.so.*")},
        **{
            f"lib/{one.name}": one
            for name in _LIBRARIES
            for one in folder.glob(f"lib/lib{name}.so.*")
        },
        **{name: folder / name for name in (f"bin/python{_VERSION}", f"lib/python{_VERSION}")},
    }
    script = f'#!/bin/bash -p\nexec {" ".join(COMMAND)} "$@"\n'.encode()
    with tarfile.open(fileobj=into, mode="w", dereference=True) as archive:
        for name, source in sources.items():
            archive.add(source, name, filter=wanted)
        entry = tarfile.TarInfo("python")
        entry.size, entry.mode = len(script), 0o755
        archive.addfile(entry, io.BytesIO(script))
