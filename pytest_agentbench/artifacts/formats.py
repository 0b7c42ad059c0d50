"""Telling a file's format from its content, its name and the check's doc_type, in that order."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

from pytest_agentbench.artifacts.reader import Reader, Unreadable, Unsupported, parsing
from pytest_agentbench.artifacts.signatures import SIGNATURES, signed_as
from pytest_agentbench.artifacts.text.encoding import is_binary

_TYPES = "[Content_Types].xml"
_MAIN_PARTS = {
    rb"(?:wordprocessingml|ms-word)[\w.]*\.main\+xml": "docx",
    rb"(?:spreadsheetml|ms-excel)[\w.]*\.main\+xml": "xlsx",
    rb"(?:presentationml|ms-powerpoint)[\w.]*\.main\+xml": "pptx",
}
_OFFICE_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_OPEN_DOCUMENTS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
# Files of these formats always bear a signature, so one without it is corrupt.
_SIGNED = {*SIGNATURES, *_OFFICE_FOLDERS.values(), *_OPEN_DOCUMENTS.values()}
_TEXTUAL = {
    *("text", "markdown", "code", "python", "toml", "csv", "json", "jsonl", "yaml"),
    *("xml", "html", "svg", "ics", "eml"),
}
_SOURCE_ON_REQUEST = {"html", "svg", "xml", "yaml"}
# These are never taken for plain text: their source is not what a person sees.
_KNOWN = {*_SIGNED, "doc", "xls", "ppt", "epub", "tar", "7z", "rar"}


def identify(
    path: Path, doc_type: str | None, readers: Mapping[str, Reader]
) -> tuple[str, str | None]:
    """The name of the reader for a file, and a defect if the file is named as something else."""
    with path.open("rb") as file:
        head = file.read(4096)
    named, asked = _format_called(path.suffix, readers), _format_called(doc_type or "", readers)
    found = _by_signature(path, head, readers, named)
    defect = None
    if found is None:
        found = _unsigned(path, head, named, asked, readers)
    elif named not in (None, found):
        defect = f"it is named {path.suffix}, but its content is {found}"
    if found == "ole" and named is None and asked == "xls":
        found = asked
    if found not in readers:
        if defect and named in readers:
            raise Unreadable(defect)
        raise Unsupported(f"there is no reader for {found} files")
    return found, defect


def _format_called(word: str, readers: Mapping[str, Reader]) -> str | None:
    word = _bare(word)
    if word in readers:
        return word
    for name, reader in readers.items():
        if word and word in map(_bare, reader.suffixes):
            return name
    return word if word in _KNOWN else None


def _bare(suffix: str) -> str:
    return suffix.strip().lstrip(".").lower()


def _by_signature(
    path: Path, head: bytes, readers: Mapping[str, Reader], named: str | None
) -> str | None:
    if claims := [name for name, reader in readers.items() if head.startswith(reader.magic)]:
        return named if named in claims else claims[0]
    found = signed_as(head, named)
    if found is None:
        return "pdf" if named == "pdf" and b"%PDF-" in head[:1024] else None
    if found == "zip" and named != "zip":
        found = _inside_zip(path, named)
    if found == "ole" and named in _OFFICE_FOLDERS.values():
        raise Unreadable(
            f"it is locked with a password, or is an old Office file renamed {path.suffix}"
        )
    # Many formats are containers underneath, so there the name says more than the signature.
    if found in ("zip", "ole", "gz") and named and named not in (*_SIGNED, *_TEXTUAL):
        return named
    return found


def _inside_zip(path: Path, named: str | None) -> str:
    with parsing(f"{named or 'zip'} file"), zipfile.ZipFile(path) as archive:
        members = archive.namelist()
        kind = archive.open("mimetype").read(100) if "mimetype" in members else b""
        types = archive.open(_TYPES).read(1 << 20) if _TYPES in members else b""
    if declared := re.fullmatch(rb"application/vnd.oasis.opendocument.(\w+)\s*", kind):
        return _OPEN_DOCUMENTS.get(declared[1], "zip")
    # The parts may lie anywhere, though nearly every program keeps them in one folder.
    for folder, name in _OFFICE_FOLDERS.items() if _TYPES in members else ():
        if any(member.startswith(folder) for member in members):
            return name
    if declared_kinds := [name for main, name in _MAIN_PARTS.items() if re.search(main, types)]:
        return declared_kinds[0]
    if named in (*_OFFICE_FOLDERS.values(), *_OPEN_DOCUMENTS.values()):
        raise Unreadable(f"it is a zip archive with no {named} document inside")
    return "zip"


def _unsigned(
    path: Path, head: bytes, named: str | None, asked: str | None, readers: Mapping[str, Reader]
) -> str:
    def is_signed(name: str | None) -> bool:
        return name in _SIGNED or bool(name and name in readers and readers[name].magic)

    if is_signed(named):
        content = "empty" if not head else "other binary data" if is_binary(head) else "plain text"
        raise Unreadable(f"it is not a valid {named} file: it is {content}")
    if asked in ("text", "code") and named in _SOURCE_ON_REQUEST:
        return "text"
    if named not in (None, "text"):
        return str(named)
    if asked in readers and not is_signed(asked):
        return str(asked)
    if named is None and is_binary(head):
        raise Unsupported(f"there is no reader for {path.suffix or 'such binary'} files")
    return "text"
