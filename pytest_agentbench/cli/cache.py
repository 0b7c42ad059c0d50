"""Save the images, installs and cached files in a folder, or restore them from it."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pytest_agentbench.core.errors import BenchError, ConfigError, SandboxError
from pytest_agentbench.core.files import cache_dir
from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.results.past import tell
from pytest_agentbench.sandbox.docker_engine import connect
from pytest_agentbench.sandbox.saved_cache import DamagedArchive, SavedCache
from pytest_agentbench.sandbox.saved_engine import IMAGES, SavedEngine
from pytest_agentbench.sandbox.saved_files import FILES, restore_files, save_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("save", "restore"))
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder for CI to keep")


def run(options: argparse.Namespace) -> int:
    folder = options.folder.expanduser()
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file. Name a folder.")
    if folder.resolve().is_relative_to(cache_dir().resolve()):
        raise ConfigError(f"{folder} is in the cache itself. Name a folder outside it.")
    print(printable((_save if options.action == "save" else _restore)(SavedCache(folder))))
    return 0


def _save(saved: SavedCache) -> str:
    saved.begin()
    save_files(saved)
    if engine := _engine(saved):
        engine.save_images()
        engine.save_installs()
    saved.finish()
    counts: Counter[str] = Counter()
    for name, archive in saved.archives.items():
        counts[_kind(name)] += len(archive.holds)
    size = sum((saved.folder / name).stat().st_size for name in saved.archives)
    return f"saved {_listed(counts)} in {saved.folder} ({size / 1e6:,.0f} MB)"


def _restore(saved: SavedCache) -> str:
    """What cannot be restored is only installed again, so it fails no job."""
    try:
        saved.load()
    except DamagedArchive as error:
        tell(f"{error}, and is passed over")
    if not saved.archives:
        return f"nothing to restore from {saved.folder}: the cache is cold"
    engine = _engine(saved) if saved.archives.keys() - {FILES} else None
    counts: Counter[str] = Counter()
    for name in saved.archives:
        try:
            if name == FILES:
                counts[_kind(name)] += restore_files(saved)
            elif engine and name == IMAGES:
                counts[_kind(name)] += engine.restore_images()
            elif engine:
                counts[_kind(name)] += engine.restore_install(name)
        except BenchError as error:
            tell(f"{str(error).rstrip('.')}. A run will fetch or install what it held again.")
    return f"restored {_listed(counts)} from {saved.folder}"


def _engine(saved: SavedCache) -> SavedEngine | None:
    try:
        api = connect()
    except SandboxError:
        tell("no Docker engine answers, so its images and installs are left out")
        return None
    return SavedEngine(api, saved)


def _kind(archive: str) -> str:
    return {FILES: "cached item", IMAGES: "image"}.get(archive, "Docker install")


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(n, kind) for kind, n in counts.items() if n) or "nothing"
