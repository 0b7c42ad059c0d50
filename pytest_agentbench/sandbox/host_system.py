"""The part of the host's system that a bubblewrap sandbox borrows."""

from __future__ import annotations

import fnmatch
import importlib.util
import os
import platform
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from glob import glob
from pathlib import Path

from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.core.protocols import Progress, System
from pytest_agentbench.sandbox import conda
from pytest_agentbench.sandbox.caching import exclusively, short_digest
from pytest_agentbench.sandbox.environment import SYSTEM_PATH

_OURS = "/opt/agentbench"
_SETTINGS = (
    "alternatives bash.bashrc debian_version fonts java* ld.so.* magic mime.types os-release "
    "protocols python3* services ssl/openssl.cnf terminfo crypto-policies"
)
_LIBRARY_FOLDERS = "/usr/lib*/python*/*-packages /usr/local/lib*/python*/*-packages"
_NODE_FOLDERS = "/usr/lib/node_modules/* /usr/local/lib/node_modules/*"
_OFFICE_FOLDERS = "/usr/lib*/libreoffice /usr/share/tesseract* /usr/share/tessdata"
_OFFICE_COMMANDS = (
    "abiword antiword catdoc cuneiform gnumeric gocr libreoffice* lobase localc lodraw loffice "
    "lofromtemplate loimpress lomath loweb lowriter ocrad ocrmypdf pandoc soffice ssconvert "
    "tesseract unoconv unopkg wkhtmlto*"
)
_ALWAYS_HIDDEN = (*_OFFICE_COMMANDS.split(), "sudo")


@dataclass(frozen=True)
class HostSystem:
    python: str
    python_version: str
    fetched_python: Path | None

    @classmethod
    def inspect(cls, progress: Progress) -> HostSystem:
        for candidate in ("/usr/bin/python3", "/usr/local/bin/python3"):
            real = os.path.realpath(candidate)
            if real.startswith("/usr/") and (version := _usable_version(real)):
                return cls(real, version, None)
        target = f"{_OURS}/python"
        folder = conda.fetch(["python 3.12.*"], platform.machine(), target, progress)
        return cls(f"{target}/bin/python3.12", "3.12", folder)

    def describe(self) -> System:
        try:
            name = platform.freedesktop_os_release()["PRETTY_NAME"]
        except OSError:
            name = "Linux"
        description = f"{name}, Python {self.python_version}"
        identity = short_digest(description, self.python, platform.machine(), platform.libc_ver())
        return System(identity, description, platform.machine(), os.path.exists("/usr/bin/npm"))

    @property
    def path(self) -> str:
        return f"{_OURS}/python-bin:{SYSTEM_PATH}"

    def furnish(self, root: Path, hidden_commands: Sequence[str]) -> list[str]:
        """Lay out a sandbox's root folder, and return the mounts that complete it."""
        for name in ("bin", "sbin", "lib", "lib32", "lib64", "libx32"):
            if os.path.islink(f"/{name}"):
                (root / name).symlink_to(os.readlink(f"/{name}"))
        shims = root / _OURS[1:] / "python-bin"
        shims.mkdir(parents=True)
        pip = f'#!/bin/sh\nexec {self.python} -m pip "$@"\n'
        for name in {"python", "python3"}.difference(hidden_commands):
            (shims / name).symlink_to(self.python)
        for name in {"pip", "pip3"}.difference(hidden_commands):
            (shims / name).write_text(pip)
            (shims / name).chmod(0o755)
        for folder in (shims, shims.with_name("pip"), *shims.parents[:2]):
            folder.mkdir(exist_ok=True)
            folder.chmod(0o755)
        binds = self._binds((*_ALWAYS_HIDDEN, *hidden_commands))
        return [word for source, target in binds for word in ("--ro-bind", source, target)]

    def _binds(self, hidden: Sequence[str]) -> Iterator[tuple[str, str]]:
        with_local = self.python.startswith("/usr/local/")
        folders = [f"/usr/{name}" for name in os.listdir("/usr") if with_local or name != "local"]
        folders += [one for one in glob("/*bin") + glob("/lib*") if not os.path.islink(one)]
        for folder in sorted(filter(os.path.isdir, folders)):
            yield from _without_commands(folder, hidden)
        if with_local:
            yield from _masked_commands("/usr/local/bin", hidden)
        for pattern in _SETTINGS.split():
            yield from ((one, one) for one in glob(f"/etc/{pattern}") if os.path.exists(one))

        only_pip = _folder_of({"agentbench.pth": f"{_OURS}/pip\n"}, {})
        if (pip := importlib.util.find_spec("pip")) and pip.origin:
            yield os.path.dirname(pip.origin), f"{_OURS}/pip/pip"
        if self.fetched_python:
            yield str(self.fetched_python), f"{_OURS}/python"
            yield only_pip, f"{_OURS}/python/lib/python3.12/site-packages"
        yield from ((only_pip, folder) for folder in _matches(_LIBRARY_FOLDERS, with_local))
        for folder in _matches(f"{_NODE_FOLDERS} {_OFFICE_FOLDERS}", with_local):
            if os.path.basename(folder) != "npm":
                yield _folder_of({}, {}), folder


def _usable_version(python: str) -> str | None:
    probe = "import ctypes, json, ssl, sys; print(*sys.version_info[:2], sep='.')"
    try:
        said = subprocess.run([python, "-ISc", probe], capture_output=True, text=True).stdout
    except OSError:
        return None
    return said.strip() if re.fullmatch(r"3\.[1-9]\d+\n", said) else None


def _matches(patterns: str, with_local: bool) -> list[str]:
    found = {os.path.realpath(one) for pattern in patterns.split() for one in glob(pattern)}
    return sorted(
        one
        for one in found
        if os.path.isdir(one)
        and one.startswith("/usr/")
        and (with_local or not one.startswith("/usr/local/"))
    )


def _hidden_in(names: Sequence[str], hidden: Sequence[str]) -> set[str]:
    return set(filter(re.compile("|".join(map(fnmatch.translate, hidden))).match, names))


def _masked_commands(folder: str, hidden: Sequence[str], at: str = "") -> list[tuple[str, str]]:
    return [
        ("/dev/null", f"{at or folder}/{name}")
        for name in sorted(_hidden_in(os.listdir(folder), hidden))
        if not os.path.islink(f"{folder}/{name}")
    ]


def _without_commands(folder: str, hidden: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Mount a folder. One with commands to hide becomes a folder of links to the others."""
    names = os.listdir(folder) if folder.endswith("bin") else []
    if not (unwanted := _hidden_in(names, hidden)):
        yield folder, folder
        return
    # At the same depth, so that programs still find ../lib.
    real = os.path.join(os.path.dirname(folder), f".{os.path.basename(folder)}")
    links = {name: f"{real}/{name}" for name in names if name not in unwanted}
    yield folder, real
    yield from _masked_commands(folder, hidden, at=real)
    yield _folder_of({}, links), folder


def _folder_of(texts: dict[str, str], links: dict[str, str]) -> str:
    folder = cache_dir() / "masks" / short_digest(texts, links)
    if not folder.is_dir():
        with exclusively(f"mask-{folder.name}"):
            draft = folder.with_suffix(".draft")
            if not folder.is_dir():
                draft.mkdir(parents=True, exist_ok=True)
                draft.chmod(0o755)
                for name, text in texts.items():
                    (draft / name).write_text(text)
                    (draft / name).chmod(0o644)
                for name in links.keys() - os.listdir(draft):
                    (draft / name).symlink_to(links[name])
                draft.rename(folder)
    return str(folder)
