"""Opening a file of any format that we read, to edit it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.authoring.mutation.content import Content
from pytest_agentbench.authoring.mutation.formats import (
    containers,
    data,
    documents,
    media,
    pdf,
    text,
    workbooks,
)

Opener = Callable[[Path, Document], Content]

OPENERS: dict[str, Opener] = {
    **dict.fromkeys(("text", "markdown"), text.prose),
    **dict.fromkeys(("code", "python"), text.code),
    "toml": text.settings,
    "rtf": text.rtf,
    "ics": text.calendar,
    "eml": text.mail,
    "csv": data.table,
    **dict.fromkeys(("json", "jsonl", "yaml"), data.values),
    **dict.fromkeys(("html", "svg", "xml"), documents.markup),
    "docx": documents.word,
    "pptx": documents.slides,
    **dict.fromkeys(("odt", "ods", "odp"), documents.open_document),
    "xlsx": workbooks.xlsx,
    "xls": workbooks.xls,
    "pdf": pdf.pages,
    "zip": containers.archive,
    "sqlite": containers.database,
    **dict.fromkeys(("png", "jpeg", "gif", "webp", "bmp", "ico", "avif", "tiff"), media.picture),
    **dict.fromkeys(("mp3", "wav", "m4a", "flac", "aac", "ogg"), media.recording),
    **dict.fromkeys(("mp4", "mov", "avi", "mkv", "webm"), media.recording),
}
