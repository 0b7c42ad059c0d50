"""The look of a PDF's text, told from its pages as they are drawn."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pytest_agentbench.artifacts.legibility.pieces import (
    LEAST_CONTRAST,
    Appearance,
    Look,
    appearance,
)
from pytest_agentbench.artifacts.reader import parsing

_MOST_DRAWN = 60
_MOST_PIXELS = 2000


def read(path: Path) -> Appearance:
    with parsing("PDF", pypdfium2.PdfiumError), pypdfium2.PdfDocument(path) as pdf:
        pieces = (one for at in range(len(pdf)) for one in _of_page(pdf[at], at < _MOST_DRAWN))
        return appearance("pdf", pieces)


def _of_page(page: Any, is_drawn: bool) -> Iterator[tuple[str, Look]]:
    text = page.get_textpage()
    if not is_drawn:
        yield text.get_text_range(), Look()
        return
    page.set_rotation(0)
    scale = min(2, _MOST_PIXELS / max(*page.get_size(), 1))
    picture = page.render(scale=scale).to_pil().convert("RGB")
    origin, _, _, roof = page.get_bbox()
    look, matrix = Look(), raw.FS_MATRIX()
    for index in range(text.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if letter.isalnum():  # A space or a stop has too little ink to go by.
            left, bottom, right, top = text.get_charbox(index)
            box = (left - origin, roof - top, right - origin, roof - bottom)
            edges = [round(one * scale) + pad for one, pad in zip(box, (-1, -1, 1, 1), strict=True)]
            is_on_page = edges[2] >= 0 and edges[3] >= 0 and edges[0] < picture.width
            is_on_page &= edges[1] < picture.height and edges[2] - edges[0] < picture.width
            bands = picture.crop(edges).getextrema() if is_on_page else ()
            raw.FPDFText_GetMatrix(text, index, matrix)
            points = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
            is_faint = all(high - low < LEAST_CONTRAST for low, high in bands)
            # A font of the third type may scale itself.
            look = Look(round(max(points, top - bottom), 1), is_faint)
        yield letter, look
    yield "\n", Look()
