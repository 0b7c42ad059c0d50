"""A folder of archives that carries the cache from one machine to the next."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from pytest_agentbench.core.errors import BenchError, ConfigError
from pytest_agentbench.core.files import write_json

INDEX = "agentbench-cache.json"
_ARCHIVE = re.compile(r"(files|images|volume-[\w.-]+)\.tar")
_FORMAT = 1


class DamagedArchive(BenchError):
    """An archive that is not what was saved."""


class Archive(msgspec.Struct):
    """``holds`` names its cache entries, its images' tags or its install's key."""

    sha256: str
    holds: list[str]


class _Index(msgspec.Struct):
    format: int
    archives: dict[str, Archive]


def is_for_one_machine(key: str) -> bool:
    """An install's downloads are kept under the id of one cache, so no other would find them."""
    return bool(re.search(r"-downloads-[0-9a-f]{16}$", key))


class SavedCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.archives: dict[str, Archive] = {}

    def begin(self) -> None:
        """Replace an earlier save. Until ``finish``, a restore finds nothing here."""
        self.folder.mkdir(parents=True, exist_ok=True)
        there = sorted(self.folder.iterdir())
        if there and not (self.folder / INDEX).exists():
            raise ConfigError(
                f"{self.folder} holds other files, such as {there[0].name}. Name a new or empty "
                "folder, or one that the cache was saved in before."
            )
        self.finish()
        for file in there:
            if _ARCHIVE.fullmatch(file.name):
                file.unlink()

    def add(self, name: str, holds: Iterable[str], content: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        with (self.folder / name).open("wb") as file:
            for chunk in content:
                digest.update(chunk)
                file.write(chunk)
        self.archives[name] = Archive(digest.hexdigest(), list(holds))

    def finish(self) -> None:
        write_json(self.folder / INDEX, msgspec.to_builtins(_Index(_FORMAT, self.archives)))

    def load(self) -> None:
        if not (file := self.folder / INDEX).exists():
            return
        try:
            index = msgspec.convert(json.loads(file.read_bytes()), _Index)
        except (ValueError, msgspec.ValidationError):
            raise DamagedArchive(f"{file} is damaged") from None
        if index.format != _FORMAT:
            raise DamagedArchive(f"{file} is of another release of pytest-agentbench")
        self.archives = {k: one for k, one in index.archives.items() if _ARCHIVE.fullmatch(k)}

    @contextmanager
    def verified(self, name: str) -> Iterator[IO[bytes]]:
        """A tar file that is cut between two members unpacks without an error, hence the hash."""
        if not (path := self.folder / name).is_file():
            raise DamagedArchive(f"{path} is missing")
        with path.open("rb") as file:
            is_whole = hashlib.file_digest(file, "sha256").hexdigest() == self.archives[name].sha256
        if not is_whole:
            raise DamagedArchive(f"{path} is damaged")
        with path.open("rb") as file:
            yield file
