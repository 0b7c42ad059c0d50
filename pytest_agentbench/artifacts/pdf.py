"""PDF: the text layer, filled-in form fields and notes."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pytest_agentbench.artifacts.reader import Document, Unreadable
from pytest_agentbench.artifacts.text.plain import without_gaps

# How PDFium reports a hyphen at the end of a line.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]\n?")


def read(path: Path) -> Document:
    try:
        with pypdfium2.PdfDocument(path) as pdf:
            pages = [_page_text(pdf, number) for number in range(len(pdf))]
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("it is locked with a password") from None
        raise Unreadable(f"it is not a valid PDF ({error})") from None
    outline = "\n\n".join(
        f"## Page {number}\n{text or '(no text layer)'}" for number, text in enumerate(pages, 1)
    )
    text = "\n".join(pages)
    spellings = tuple({without_gaps(text)} - {text})
    return Document("pdf", text, outline, spellings, wrapped=True, pages=len(pages))


def _page_text(pdf: Any, number: int) -> str:
    page = pdf[number]
    try:
        text = page.get_textpage().get_text_bounded()
        text = "\n".join([text, *filter(None, _annotations(page))])
    finally:
        page.close()
    return _LINE_END_HYPHEN.sub("-\n", re.sub("\r\n?", "\n", text)).strip()


def _annotations(page: Any) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not annotation:
            continue
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            # The value of a tick box is a name such as Off, which nobody sees.
            if raw.FPDFAnnot_GetValueType(annotation, b"V") == raw.FPDF_OBJECT_STRING:
                yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        raw.FPDFPage_CloseAnnot(annotation)


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
