"""Building bundles: once for each content and system, however many workers ask at once."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.core.errors import SandboxError
from pytest_agentbench.core.protocols import (
    Backend,
    Bundle,
    Mount,
    Network,
    Progress,
    SandboxSpec,
    System,
)
from pytest_agentbench.guest.tree import walk_trusted
from pytest_agentbench.results.discovery import is_run
from pytest_agentbench.sandbox import conda
from pytest_agentbench.sandbox.caching import cache_id, exclusively, short_digest
from pytest_agentbench.sandbox.progress import LatestLine
from pytest_agentbench.tasks.discovery import is_task

_INSTALL_SECONDS = 1800
_MIRROR_VARIABLES = (
    "PIP_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "NPM_CONFIG_REGISTRY",
    "npm_config_registry",
)
_PRIVATE_NAMES = {".agentbench", ".git", ".pytest_cache", "__pycache__"}


def is_private(path: str) -> bool:
    """Whether a copy of the user's files must leave this out: it may hold keys or answers."""
    name = os.path.basename(path)
    if name in _PRIVATE_NAMES or name == ".env" or name.startswith(".env."):
        return True
    if not os.path.isdir(path):
        return False
    folder = Path(path)
    return is_run(folder) or (folder / "pyvenv.cfg").is_file() or is_task(folder, strict=True)


def files_digest(folder: Path, skip: Callable[[str], bool] = is_private) -> str:
    """A folder with no file in it does not count, since a run may leave one behind."""
    entries = list(walk_trusted(str(folder), skip))
    used = {str(up) for kind, path, _ in entries if kind != "dir" for up in Path(path).parents}
    return _digest(one for one in entries if one[0] != "dir" or one[1] in used)


def first_release_digest(folder: Path) -> str:
    return _digest(walk_trusted(str(folder), is_private))


def _digest(entries: Iterable[tuple[str, str, str]]) -> str:
    digest = hashlib.sha256()
    for kind, path, source in entries:
        content = source if kind == "link" else ""
        if kind == "file":
            with open(source, "rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            content += str(os.stat(source).st_mode & 0o100)
        digest.update(os.fsencode(f"{kind}\0{path}\0{content}\0"))
    return digest.hexdigest()[:16]


class Bundler:
    def __init__(self, backend: Backend, online: Callable[[], Network], progress: Progress) -> None:
        self._backend = backend
        self._online = online
        self._progress = progress
        self._digests: dict[object, str] = {}
        self._outcomes: dict[str, str | SandboxError] = {}

    def equip(self, spec: SandboxSpec, bundles: Iterable[Bundle]) -> SandboxSpec:
        """Add these bundles, and those they need, to a spec."""
        for bundle in bundles:
            if all(mount.target != bundle.target for mount in spec.mounts):
                mount = Mount(self.source(bundle, spec.image), bundle.target)
                spec = self.equip(_with(spec, bundle, mount), bundle.needs)
        return spec

    def source(self, bundle: Bundle, image: str | None) -> str:
        """Build a bundle unless it is cached. A failure is remembered, and not tried again."""
        if bundle.portable and self._backend.prepare(image, self._progress).is_a_tasks:
            image = None
        system = self._backend.prepare(image, self._progress)
        key = self._key(bundle, system)
        if key not in self._outcomes:
            try:
                self._outcomes[key] = self._find_or_build(bundle, key, image, system)
            except SandboxError as error:
                self._outcomes[key] = error
        if isinstance(outcome := self._outcomes[key], SandboxError):
            raise SandboxError(str(outcome))
        return outcome

    def is_cached(self, bundle: Bundle) -> bool:
        system = self._backend.prepare(None, self._progress)
        return self._backend.store.find(self._key(bundle, system)) is not None

    def _key(self, bundle: Bundle, system: System) -> str:
        files = bundle.files, bundle.skip
        if bundle.files and files not in self._digests:
            self._digests[files] = files_digest(bundle.files, bundle.skip or is_private)
        digest = short_digest(
            bundle.target,
            bundle.files and self._digests[files],
            bundle.conda,
            bundle.install,
            [self._key(needed, system) for needed in bundle.needs],
            [system.id, dict(bundle.env)] if bundle.install else system.architecture,
        )
        return _named(bundle, digest)

    def _find_or_build(self, bundle: Bundle, key: str, image: str | None, system: System) -> str:
        store = self._backend.store
        if found := store.find(key):
            return found
        with exclusively(f"{store.id}-{key}"):
            if found := store.find(key):
                return found
            spec = self.equip(SandboxSpec(self._online(), image=image), bundle.needs)
            mount = Mount(store.begin(key), bundle.target, writable=True)
            with self._downloads(bundle, system) as kept:
                spec = _with(replace(spec, mounts=(*spec.mounts, *kept)), bundle, mount)
                self._fill(bundle, spec, system)
            return store.finish(key)

    @contextmanager
    def _downloads(self, bundle: Bundle, system: System) -> Iterator[list[Mount]]:
        if not bundle.downloads:
            yield []
            return
        store = self._backend.store
        key = _named(bundle, f"downloads-{short_digest(system.id, cache_id())}")
        with exclusively(f"{store.id}-{key}"):
            if not (source := store.find(key)):
                store.begin(key)
                source = store.finish(key)
            yield [Mount(source, bundle.downloads, writable=True)]

    def _fill(self, bundle: Bundle, spec: SandboxSpec, system: System) -> None:
        with closing(self._backend.open(spec)) as sandbox:
            if bundle.conda:
                folder = conda.fetch(
                    bundle.conda, system.architecture, bundle.target, self._progress
                )
                sandbox.upload(folder, bundle.target, lambda path: path.endswith("/conda-meta"))
            if bundle.files:
                sandbox.upload(bundle.files, bundle.target, bundle.skip or is_private)
            if not bundle.install:
                return
            self._progress(f"installing {bundle.name} for {self._backend.name} (once)")
            mirrors = {name: os.environ[name] for name in _MIRROR_VARIABLES if name in os.environ}
            result = sandbox.run(
                ["bash", "-ec", f"exec 2>&1\n{bundle.install}"],
                cwd=bundle.target,
                env=mirrors,
                timeout=_INSTALL_SECONDS,
                log=LatestLine(bundle.name, self._progress),
            )
            sandbox.stop()
        if result.exit_code:
            how = f"took over {_INSTALL_SECONDS} s" if result.timed_out else "failed"
            ending = "\n".join(result.stdout.strip().splitlines()[-15:])
            raise SandboxError(f"installing {bundle.name} {how}:\n{ending}")


def _named(bundle: Bundle, digest: str) -> str:
    return f"{re.sub(r'[^A-Za-z0-9.]+', '-', bundle.name)[:60]}-{digest}"


def _with(spec: SandboxSpec, bundle: Bundle, mount: Mount) -> SandboxSpec:
    return replace(
        spec,
        mounts=(*spec.mounts, mount),
        path=(*spec.path, *bundle.path),
        last_path=(*spec.last_path, *bundle.last_path),
        env={**bundle.env, **spec.env},
    )
