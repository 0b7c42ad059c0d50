"""Previews of the deliverables, within one budget for the report."""

from __future__ import annotations

import base64
import codecs
import io
import os
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.formats import identify
from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.reader import Reader
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.text import printable
from pytest_agentbench.report.page.trials import ShownTrial, clip
from pytest_agentbench.results.files import RUN_ROOTS, task_path

_MOST_FILES = 12
_MOST_LISTED = 1_000
_FILE_CHARACTERS = 3_000
_REPORT_SECONDS = 3.0
_REPORT_PICTURE_BYTES = 8 * MB
_WHOLE_PICTURE_BYTES = 100 * 1024
_MOST_PIXELS = 25_000_000
_THUMBNAIL = (720, 720)
_LIMITS = ReadLimits(file_mb=20, unpacked_mb=100, memory_mb=2048, cpu_seconds=3)
_AS_THEY_ARE = {
    **{f".{name}": name for name in ("png", "gif", "webp", "jpeg")},
    ".jpg": "jpeg",
    # In an <img>, SVG runs no script and loads nothing.
    ".svg": "svg+xml",
}
_BITMAPS = {*_AS_THEY_ARE, ".bmp", ".tif", ".tiff"} - {".svg"}
_NOT_THEIR_SOURCE = {".pdf", ".rtf", ".eml"}
_SPENT = {"note": "No preview: this report's budget for previews is spent."}


class Previews:
    def __init__(self, characters_per_trial: int, readers: Mapping[str, Reader] | None) -> None:
        built_in = pytest_agentbench_readers()
        self._readers = readers or built_in
        self._registered = {
            name for name, one in self._readers.items() if one != built_in.get(name)
        }
        self._characters = characters_per_trial
        self._seconds_left = _REPORT_SECONDS
        self._picture_bytes_left = _REPORT_PICTURE_BYTES

    def of(self, trial: ShownTrial) -> dict[str, Any]:
        names = list(dict.fromkeys(_deliverables(trial)))
        shown = names[:_MOST_FILES]
        most = max(200, min(_FILE_CHARACTERS, self._characters // max(len(shown), 1)))
        files = [{"name": clip(name, 300), **self._file(trial.file(name), most)} for name in shown]
        return {"files": files, "moreFiles": len(names) > len(shown)}

    def _file(self, path: Path | None, most: int) -> dict[str, Any]:
        if path is None:
            return {"note": "No preview: it is not a regular file of this trial."}
        try:
            size = path.stat().st_size
            return {"bytes": size, **self._preview(path, size, most)}
        except (OSError, BenchError) as error:
            return {"note": f"No preview: {clip(_cause(error), 300)}."}

    def _preview(self, path: Path, size: int, most: int) -> dict[str, Any]:
        suffix = path.suffix.lower()
        if not size:
            return {"note": "It is empty."}
        if suffix in _AS_THEY_ARE and size <= _WHOLE_PICTURE_BYTES:
            return self._picture(_AS_THEY_ARE[suffix], path.read_bytes())
        shows_source = suffix not in _BITMAPS | _NOT_THEIR_SOURCE and not self._is_registered(path)
        if shows_source and (text := _plain_start(path, most)):
            return _text(text, most)
        if self._seconds_left <= 0:
            return _SPENT
        began = time.monotonic()
        try:
            if suffix in _BITMAPS:
                return self._picture("jpeg", _thumbnail(path))
            # A cache of its own, since a cache keeps all that it has read.
            document = DocumentCache(self._readers, _LIMITS).read(path)
            return _text(document.outline, most)
        finally:
            self._seconds_left -= time.monotonic() - began

    def _is_registered(self, path: Path) -> bool:
        """Whether a reader of the project's takes the file."""
        with suppress(BenchError):
            if self._registered:
                return identify(path, None, self._readers)[0] in self._registered
        return False

    def _picture(self, kind: str, content: bytes) -> dict[str, Any]:
        if len(content) > self._picture_bytes_left:
            return _SPENT
        self._picture_bytes_left -= len(content)
        return {"picture": f"data:image/{kind};base64,{base64.b64encode(content).decode()}"}


def _deliverables(trial: ShownTrial) -> Iterator[str]:
    """The files that rubrics name, and then the outputs, without our own distractors."""
    if trial.folder is None:
        return
    for artifact in trial.record.artifacts:
        if trial.file(name := _in_trial(artifact.file)):
            yield name
    ours = set(map(_in_trial, trial.record.distractors))
    folders, listed = ["outputs"], 0
    while folders and listed < _MOST_LISTED:
        folder = folders.pop(0)
        try:
            with os.scandir(trial.folder / folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            listed += 1
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}/{entry.name}")
            elif (name := trial.names.real(f"{folder}/{entry.name}")) not in ours:
                yield name


def _in_trial(path: str) -> str:
    root, _, rest = task_path(path).partition("/")
    return f"{RUN_ROOTS.get(root, root)}/{rest}"


def _plain_start(path: Path, characters: int) -> str | None:
    with path.open("rb") as file:
        start = file.read(4 * (characters + 2))
    try:
        return None if b"\0" in start else codecs.getincrementaldecoder("utf-8-sig")().decode(start)
    except UnicodeDecodeError:
        return None


def _text(text: str, most: int) -> dict[str, Any]:
    if not text.strip():
        return {"note": "It holds no text."}
    return {"text": printable(text[:most].replace("\r\n", "\n")), "cut": len(text) > most}


def _thumbnail(path: Path) -> bytes:
    from PIL import Image, ImageOps

    formats = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise BenchError(f"it has more than {_MOST_PIXELS:,} pixels")
            image.thumbnail(_THUMBNAIL)
            small = ImageOps.exif_transpose(image).convert("RGBA")
    except BenchError:
        raise
    except Exception as error:
        raise BenchError("it is not a picture that can be decoded") from error
    flat = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    flat.convert("RGB").save(content := io.BytesIO(), "JPEG", quality=75)
    return content.getvalue()


def _cause(error: OSError | BenchError) -> str:
    """An OSError's own text would put a path of this machine in the report."""
    return (
        (error.strerror or "it cannot be read") if isinstance(error, OSError) else describe(error)
    )
