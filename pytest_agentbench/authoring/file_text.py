"""Everything in a file that can be screened, and what cannot."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_agentbench.artifacts.builtin import pytest_agentbench_readers
from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.reader import Media
from pytest_agentbench.artifacts.signatures import signed_as
from pytest_agentbench.artifacts.text.encoding import decode, is_binary
from pytest_agentbench.authoring import office_text
from pytest_agentbench.core.errors import BenchError

# Text files whose source can hide from a pattern what their reader shows.
_ENCODED = (".eml", ".rtf", ".ics", ".html", ".htm", ".xhtml", ".xml", ".svg", ".json", ".jsonl")
_UNREAD = {
    "pdf": "only its text was screened, and no picture or scan in it",
    "zip": "only its text members were screened",
    "eml": "its attachments were not screened",
    **dict.fromkeys(("odt", "ods", "odp", "xls"), "its pictures and properties were not screened"),
}


@dataclass(frozen=True)
class FileText:
    """``format`` is "text" for whatever is stored as text. ``gap`` says what was not read."""

    format: str = ""
    readings: tuple[str, ...] = ()
    gap: str | None = None


def file_text(path: Path) -> FileText:
    try:
        if path.stat().st_size > ReadLimits.file_mb * MB:
            return FileText(gap=f"it is larger than the limit of {ReadLimits.file_mb} MB")
        return _read(path, path.read_bytes())
    except OSError as error:
        return FileText(gap=f"it cannot be read ({error.strerror})")
    except BenchError as error:
        return FileText(gap=str(error))


def _read(path: Path, content: bytes) -> FileText:
    plain = not is_binary(content[:4096]) and not signed_as(content[:4096])
    source = (decode(content),) if plain else ()
    if plain and path.suffix.lower() not in _ENCODED:
        return FileText("text", source)
    try:
        document = DocumentCache(pytest_agentbench_readers()).read(path)
    except BenchError:
        if plain:
            return FileText("text", source)
        raise
    if isinstance(document, Media) and not plain:
        return FileText(document.format, gap="pictures, sound and video cannot be screened")
    readings = (*source, document.text, *document.spellings)
    gap = _UNREAD.get(document.format)
    if document.format in office_text.FORMATS:
        hidden, opaque = office_text.contents(content)
        readings += (hidden,)
        gap = "its pictures and embedded files were not screened" if opaque else None
    return FileText("text" if plain else document.format, readings, gap)
