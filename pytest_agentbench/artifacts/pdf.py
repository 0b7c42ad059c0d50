"""PDF: the text layer, filled-in form fields and notes."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pytest_agentbench.artifacts.reader import Document, Pdf, Unreadable
from pytest_agentbench.artifacts.text import raised
from pytest_agentbench.artifacts.text.plain import without_gaps

# How PDFium reports a hyphen at the end of a line.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]\n?")
_RIGHT_TO_LEFT = re.compile("[\u0621-\u064a\u0671-\u06d3]{2,}")
_FIGURES = re.compile(r"[0-9][0-9.,]*[0-9]")
_STANDARD_FONT = re.compile("Helvetica|Times-|Courier|Symbol|ZapfDingbats")
_SMALLER = 0.85
_FIELDS_OF_TEXT = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)


def read(path: Path) -> Document:
    try:
        with pypdfium2.PdfDocument(path) as pdf:
            pdf.init_forms()
            pages = [_page_text(pdf, number) for number in range(len(pdf))]
            fonts = {name for number in range(len(pdf))[:20] for name in _absent_fonts(pdf[number])}
    except pypdfium2.PdfiumError as error:
        if getattr(error, "err_code", None) == raw.FPDF_ERR_PASSWORD:
            raise Unreadable("it is locked with a password") from None
        raise Unreadable(f"it is not a valid PDF ({error})") from None
    outline = "\n\n".join(
        f"## Page {number}\n{text or '(no text layer)'}" for number, text in enumerate(pages, 1)
    )
    text = "\n".join(pages)
    spellings = tuple({without_gaps(text)} - {text})
    absent = tuple(sorted(fonts))
    return Pdf("pdf", text, outline, spellings, wrapped=True, pages=len(pages), absent_fonts=absent)


def _absent_fonts(page: Any) -> Iterator[str]:
    for piece in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        if not raw.FPDFFont_GetIsEmbedded(font := raw.FPDFTextObj_GetFont(piece)):
            raw.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(200), 200)
            if not _STANDARD_FONT.match(text := name.value.decode(errors="replace")):
                yield text


def _page_text(pdf: Any, number: int) -> str:
    page = pdf[number]
    try:
        text = "\n".join([_as_seen(page.get_textpage()), *filter(None, _annotations(page))])
    finally:
        page.close()
    return _LINE_END_HYPHEN.sub("-\n", re.sub("\r\n?", "\n", text)).strip()


def _as_seen(layer: Any) -> str:
    """The page's text, corrected where only the places of the letters tell what it says."""
    text, everything = layer.get_text_bounded(), layer.get_text_range()
    if text != everything and sorted(text.split()) != sorted(everything.split()):
        everything = ""  # Some lies off the page, so the letters' numbers are not the text's.

    def box(at: int) -> tuple[float, float, float, float]:
        index = raw.FPDFText_GetCharIndexFromTextIndex(layer, at)
        return layer.get_charbox(index, loose=True) if index >= 0 else (0, 0, 0, 0)

    def in_order(found: re.Match[str]) -> str:
        """PDFium turns a right-to-left line round, and with it the letters of each ligature."""
        glyphs = groupby(enumerate(found[0], found.start()), lambda one: box(one[0]))
        return "".join(letter for _, glyph in glyphs for _, letter in reversed(list(glyph)))

    def with_marks(found: re.Match[str]) -> str:
        first, last = box(found.start()), box(found.end() - 1)
        tallest = max(first[3] - first[1], last[3] - last[1])
        if min(first[3] - first[1], last[3] - last[1]) > _SMALLER * tallest:
            return found[0]
        boxes = map(box, range(*found.span()))
        ways = (raised.UP if one[3] - one[1] <= _SMALLER * tallest else None for one in boxes)
        return raised.settled("".join(map(raised.marked, found[0], ways)))

    mended = _FIGURES.sub(with_marks, _RIGHT_TO_LEFT.sub(in_order, everything))
    return str(text) if mended == everything else mended


def _annotations(page: Any) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not annotation:
            continue
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            # The value of a tick box is a name such as Off, which nobody sees.
            form = page.formenv
            if raw.FPDFAnnot_GetValueType(annotation, b"V") == raw.FPDF_OBJECT_STRING:
                yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
            elif form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _FIELDS_OF_TEXT:
                yield _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)  # Its parent's.
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        raw.FPDFPage_CloseAnnot(annotation)


def _string(get: Callable[..., int], *arguments: object) -> str:
    size = get(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
