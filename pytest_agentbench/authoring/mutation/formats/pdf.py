"""Editing PDFs."""

from __future__ import annotations

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pypdf import PdfWriter
from pypdf.generic import ByteStringObject, ContentStream, NameObject, TextStringObject

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.authoring.mutation.content import Content, Row, Slot, Table, Text

_MOST_PAGES = 30


def pages(path: Path, _: Document) -> Content:
    writer = PdfWriter(clone_from=path)
    streams = [(page, page.get_contents()) for page in writer.pages[:_MOST_PAGES]]
    drawn = [(page, stream) for page, stream in streams if stream is not None]
    notes: list[Any] = [one.get_object() for page in writer.pages for one in page.annotations or ()]
    fields = [one for one in notes if isinstance(one.get("/V"), TextStringObject) and one["/V"]]

    def save() -> bytes:
        for page, stream in drawn:
            stream.operations = list(stream.operations)  # Or it would keep the bytes that it read.
            page.replace_contents(stream)
        writer.write(out := io.BytesIO())
        return out.getvalue()

    def cover() -> None:
        over = ContentStream(None, None)
        over.set_data(b"Q 1 g -9000 -9000 18000 18000 re f")
        for _, stream in drawn:
            stream.operations = [([], b"q"), *stream.operations, *over.operations]

    def drop(number: int) -> None:
        drawn[:] = [one for one in drawn if one[0] is not writer.pages[number]]
        writer.remove_page(number)

    rows = [Row([Text([_field(one)])], partial(one.pop, "/V")) for one in fields]
    numbers = range(len(writer.pages)) if len(writer.pages) > 1 else ()
    return Content(
        save,
        [Text([one]) for _, stream in drawn for one in _strings(stream)],
        [Table("the form", (), rows)],
        {f"page {number + 1}": partial(drop, number) for number in numbers},
        {
            ("invisible", "a white box covers each page"): cover,
            ("resaved", "another library wrote it"): writer.compress_identical_objects,
        },
    )


def _field(note: Any) -> Slot:
    def put(text: str) -> None:
        note[NameObject("/V")] = TextStringObject(text)
        note.pop("/AP", None)

    return Slot(lambda: str(note.get("/V", "")), put)


def _strings(stream: ContentStream) -> Iterator[Slot]:
    def slot(holder: list[Any], at: int) -> Slot:
        def put(text: str) -> None:
            holder[at] = ByteStringObject(text.encode("latin-1", "replace"))

        return Slot(lambda: holder[at].original_bytes.decode("latin-1"), put)

    for operands, operator in stream.operations:
        holder = operands[0] if operator == b"TJ" else operands if operator in (b"Tj", b"'") else []
        for at, one in enumerate(holder):
            # Control bytes mean glyph numbers, in which a digit's byte is no digit.
            is_text = isinstance(one, TextStringObject | ByteStringObject)
            if is_text and min(one.original_bytes, default=0) >= ord(" "):
                yield slot(holder, at)
