"""The deliverables as they look to their reader, within one budget for the report."""

from __future__ import annotations

import hashlib
import io
import os
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.formats import identify
from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.originals import WRITTEN_AS_TEXT, original_of, unified_diff
from pytest_agentbench.artifacts.reader import Reader, Unsupported
from pytest_agentbench.artifacts.rendering import batch
from pytest_agentbench.artifacts.rendering.pieces import Rendering, holds_pictures
from pytest_agentbench.artifacts.rendering.render import (
    OFFICE,
    SOUNDS,
    VIDEOS,
    find_libreoffice,
    render,
)
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.workbook import Workbook
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.report.page import tables
from pytest_agentbench.report.page.assets import Assets
from pytest_agentbench.report.page.trials import ShownTrial, clip

LIMITS = ReadLimits(file_mb=20, unpacked_mb=100, memory_mb=2048, cpu_seconds=5)
_MOST_FILES = 100
_MOST_PAGED = 200
_WORTH_SAYING = 5
_FILE_CHARACTERS = 20_000
_REPORT_SECONDS = 15.0
_WHOLE_PICTURE_BYTES = 200 * 1024
_CARRIED_BYTES = 4 * MB
_MOST_PIXELS = 25_000_000
_THUMBNAIL = (1100, 1100)
_PLAYED_AS = {"mp3": "mpeg", "m4a": "mp4", "mov": "mp4", "mkv": "webm"}
# In an <img>, SVG runs no script and loads nothing.
_AS_THEY_ARE = {"svg": "svg+xml", **{one: one for one in ("png", "gif", "webp", "jpeg", "avif")}}
_PICTURES = {*_AS_THEY_ARE, "bmp", "tiff", "ico"}
_SPENT = {
    "note": "No preview: this report's budget for previews is spent. `agentbench view` has none."
}

Preview = dict[str, Any]


class Previews:
    def __init__(
        self, characters_per_trial: int, readers: Mapping[str, Reader] | None, assets: Assets
    ) -> None:
        self._readers = readers or pytest_agentbench_readers()
        self._assets = assets
        self._characters = characters_per_trial
        self._seconds_left = _REPORT_SECONDS
        self._pages: dict[bytes, Rendering] = {}

    def draw_pages(self, trials: Iterable[ShownTrial], progress: Progress | None) -> None:
        """Ahead of the previews, since many files at once take little longer than one."""
        files = dict(islice(self._paged(trials), _MOST_PAGED))
        if progress and len(files) >= _WORTH_SAYING:
            progress(f"drawing the pages of {len(files)} files for report.html")
        made = batch.render_many(dict(files.values()), _REPORT_SECONDS)
        self._pages = {key: made[path] for key, (path, _) in files.items() if path in made}

    def _paged(self, trials: Iterable[ShownTrial]) -> Iterator[tuple[bytes, tuple[Path, str]]]:
        suffixes = {f".{one}" for one in ("pdf", "docm", "pptm", "xlsm", *OFFICE)}
        for trial in trials:
            names = (
                one
                for one in trial.deliverables[:_MOST_FILES]
                if Path(one).suffix.lower() in suffixes
            )
            for path in filter(None, map(trial.file, names)):
                with suppress(OSError, BenchError):
                    format = identify(path, None, self._readers)[0]
                    is_cells = format == "xls" or (format == "xlsx" and not holds_pictures(path))
                    if (
                        format in ("pdf", *OFFICE)
                        and not is_cells
                        and path.stat().st_size < LIMITS.file_mb * MB
                    ):
                        yield _digest(path), (path, format)

    def of(self, trial: ShownTrial) -> dict[str, Any]:
        shown = trial.deliverables[:_MOST_FILES]
        most = max(400, min(_FILE_CHARACTERS, self._characters // max(len(shown), 1)))
        # A cache of its own, since a cache keeps all that it has read.
        documents = DocumentCache(self._readers, LIMITS)
        files = [
            {"name": clip(one, 300), **self._file(trial, one, most, documents)} for one in shown
        ]
        return {"files": files, "moreFiles": len(trial.deliverables) - len(shown)}

    def _file(self, trial: ShownTrial, name: str, most: int, documents: DocumentCache) -> Preview:
        if (path := trial.file(name)) is None:
            return {"note": "No preview: it is not a regular file of this trial."}
        found: Preview = {"link": link_to(trial, name)}
        size = 0
        try:
            size = found["bytes"] = path.stat().st_size
            if not size:
                return found | {"note": "It is empty."}
            format = identify(path, None, self._readers)[0]
            found |= self._preview(path, format, size, most, documents)
            if trial.seed and self._seconds_left > 0:
                with self._timed():
                    found |= _changes(path, name, format, trial.seed, documents, most)
        except Unsupported:
            found["note"] = "There is no preview for such a file."
        except (OSError, BenchError) as error:
            found.setdefault("note", f"No preview: {clip(_cause(error), 300)}.")
        with suppress(OSError):
            # A very large run's report carries no copies, and only links to the files.
            if (
                "asset" not in found
                and self._characters >= _FILE_CHARACTERS
                and size <= _CARRIED_BYTES
            ):
                found["asset"] = self._assets.add(path.read_bytes(), "spare")
        return found

    @contextmanager
    def _timed(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._seconds_left -= time.monotonic() - began

    def _preview(
        self, path: Path, format: str, size: int, most: int, documents: DocumentCache
    ) -> Preview:
        if format in SOUNDS | VIDEOS:
            asset = self._assets.add(path.read_bytes()) if size <= _CARRIED_BYTES else None
            player = "audio" if format in SOUNDS else "video"
            subtype = _PLAYED_AS.get(format, format)
            return {"player": player, "type": f"{player}/{subtype}", "asset": asset}
        if (
            format in _AS_THEY_ARE
            and (size <= _WHOLE_PICTURE_BYTES or format == "svg")
            and size <= _CARRIED_BYTES
        ):
            return self._pictures([("", f"image/{_AS_THEY_ARE[format]}", path.read_bytes())])
        if format in WRITTEN_AS_TEXT - {"html", "eml"}:
            text = read_ends(path, most)
            found = (
                tables.of_csv(decode(path.read_bytes()), path.suffix, most // 80)
                if format == "csv" and size <= _CARRIED_BYTES
                else None
            )
            return {"tables": found} if found else _text(text)
        pages = self._pages.get(_digest(path)) if size < LIMITS.file_mb * MB else None
        if pages and format != "xlsx":
            return self._of_pages(pages)
        if self._seconds_left <= 0:
            return _SPENT
        with self._timed():
            return self._read(path, format, most, documents) | (
                self._of_pages(pages) if pages else {}
            )

    def _read(self, path: Path, format: str, most: int, documents: DocumentCache) -> Preview:
        if format in _PICTURES:
            return self._pictures([("", "image/jpeg", _thumbnail(path))])
        document = documents.read(path)
        if isinstance(document, Workbook):
            return {"tables": tables.of_workbook(document, most // 80)}
        if format == "html":
            with suppress(BenchError):
                page = render(path, format, root=path.parent, limits=batch.LIMITS)
                return self._of_pages(batch.smaller(page))
        why = (
            "Its pages could not be drawn in time"
            if find_libreoffice()
            else "LibreOffice is needed to draw its pages"
        )
        note = {"note": f"{why}, so this is its text."} if format in OFFICE else {}
        return _text(clip(document.outline, most)) | note

    def _of_pages(self, pages: Rendering) -> Preview:
        found = self._pictures([(one.label, one.media_type, one.data) for one in pages.pieces])
        said = "; ".join(pages.notes)
        return ({"note": clip(f"{said[0].upper()}{said[1:]}.", 500)} if said else {}) | found

    def _pictures(self, pictures: list[tuple[str, str, bytes]]) -> Preview:
        added = [(label, type, self._assets.add(data)) for label, type, data in pictures]
        kept = [
            {"label": label, "type": type, "asset": at}
            for label, type, at in added
            if at is not None
        ]
        return {"pictures": kept} | (_SPENT if len(kept) < len(added) else {})


def link_to(trial: ShownTrial, name: str) -> str | None:
    """From the trial's folder."""
    return quote(os.fsencode(trial.names.stored(name))) if trial.file(name) else None


def read_ends(path: Path, most: int) -> str:
    """A text file's start and end, without reading what lies between."""
    with path.open("rb") as file:
        if (size := path.stat().st_size) <= 8 * most:
            return clip(decode(file.read()), most)
        start = file.read(4 * most).rpartition(b"\n")
        file.seek(-4 * most, os.SEEK_END)
        end = file.read().decode(errors="ignore")[-(most // 2) :]
    head = (decode(start[0]) if start[0] else start[2].decode(errors="ignore"))[: most // 2]
    return clip(f"{head}\n[… the middle of {size:,} bytes is left out …]\n{end}", 2 * most)


def _changes(
    path: Path, name: str, format: str, seed: Path, documents: DocumentCache, most: int
) -> Preview:
    if not (old := original_of(path, name.partition("/")[2], seed, documents)):
        return {}
    is_text = (
        format in WRITTEN_AS_TEXT and max(old.stat().st_size, path.stat().st_size) <= _CARRIED_BYTES
    )
    before, after = (
        decode(one.read_bytes()) if is_text else documents.read(one).text for one in (old, path)
    )
    source = old.relative_to(seed).as_posix()
    diff = unified_diff(before, after, (source, name)).partition("\n@@")[2]
    return {"original": clip(source, 300), "diff": diff and clip(f"@@{diff}", most)}


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _text(text: str) -> Preview:
    return {"text": text} if text.strip() else {"note": "It holds no text."}


def _thumbnail(path: Path) -> bytes:
    from PIL import Image, ImageOps

    formats = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "ICO", "AVIF")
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
