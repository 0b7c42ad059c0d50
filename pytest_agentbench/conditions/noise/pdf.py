"""Variants of PDFs: the same pages, with other figures, fewer or repeated pages, or a stamp."""

from __future__ import annotations

import io

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import (
    ArrayObject,
    ByteStringObject,
    ContentStream,
    DictionaryObject,
    NameObject,
    TextStringObject,
)

from pytest_agentbench.conditions.noise.edits import Edit

_MOST_PAGES_EDITED = 30


def vary(data: bytes, edit: Edit) -> bytes:
    reader, writer = PdfReader(io.BytesIO(data)), PdfWriter()
    for index, original in enumerate(edit.parts(list(reader.pages))):
        page = writer.add_page(original)
        if edit.alters_values and index < _MOST_PAGES_EDITED:
            _change_values(page, edit)
            if edit.kind == "older_version":
                _stamp(page)
                edit.changes += 1
    writer.metadata = reader.metadata
    return _saved(writer)


def page_of(lines: list[str]) -> bytes:
    """A one-page PDF of Latin text."""
    writer = PdfWriter()
    shown = " ".join(f"<{line.encode('cp1252').hex()}> '" for line in lines)
    _write_on(writer.add_blank_page(595, 842), f"BT /F1 12 Tf 20 TL 72 780 Td {shown} ET")
    writer.metadata = None
    return _saved(writer)


def _saved(writer: PdfWriter) -> bytes:
    buffer = io.BytesIO()
    writer.write(buffer)
    return buffer.getvalue()


def _change_values(page: PageObject, edit: Edit) -> None:
    content = page.get_contents()
    if content is None:
        return

    def changed(item: object) -> object:
        if isinstance(item, ArrayObject):
            return ArrayObject(map(changed, item))
        if isinstance(item, TextStringObject | ByteStringObject):
            text = item.original_bytes.decode("latin-1")
            # Control bytes mean glyph numbers, in which a digit's byte is no digit.
            if min(text, default=" ") >= " " and (new := edit.values(text)) != text:
                return ByteStringObject(new.encode("latin-1"))
        return item

    content.operations = [
        (list(map(changed, operands)) if operator in (b"Tj", b"TJ", b"'") else operands, operator)
        for operands, operator in content.operations
    ]
    page.replace_contents(content)


def _stamp(page: PageObject) -> None:
    box = page.mediabox
    stamp = PageObject.create_blank_page(None, box.right, box.top)
    place = f"{box.right - 110:.0f} {box.top - 34:.0f}"
    _write_on(stamp, f"0.75 0.1 0.1 rg BT /F1 22 Tf {place} Td (DRAFT) Tj ET")
    page.merge_page(stamp)


def _write_on(page: PageObject, operations: str) -> None:
    entries = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(one) for key, one in entries.items()})
    fonts = DictionaryObject({NameObject("/F1"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = ContentStream(None, None)
    content.set_data(operations.encode())
    page.replace_contents(content)
