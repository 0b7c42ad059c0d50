"""Variants of pictures. Figures in a picture cannot be changed, so none has conflicting values."""

from __future__ import annotations

import io

from PIL import Image, ImageDraw, ImageFont, ImageOps

from pytest_agentbench.conditions.noise.edits import Edit

_MOST_PIXELS = 30_000_000


def vary(data: bytes, edit: Edit) -> bytes:
    opened = Image.open(io.BytesIO(data))
    if opened.width * opened.height > _MOST_PIXELS or edit.kind == "conflicting_values":
        raise ValueError("cannot be edited")
    if edit.kind == "backup":
        # Decoders ignore padding, and it keeps the backup's bytes apart from the original's.
        return data + bytes(4)
    mode = "RGBA" if opened.has_transparency_data else "RGB"
    picture = ImageOps.exif_transpose(opened).convert(mode)
    width, height = picture.size
    if edit.kind == "older_version":
        picture = picture.crop((0, 0, width, max(1, height * edit.rng.randint(70, 88) // 100)))
        font = ImageFont.load_default(max(10, min(width, height) // 10))
        ImageDraw.Draw(picture).text((width - 6, 4), "DRAFT", "firebrick", font, anchor="ra")
    else:
        # A scrolling screenshot that was stitched with an overlap.
        seam, overlap = height * edit.rng.randint(45, 70) // 100, max(1, height // 5)
        stitched = picture.crop((0, 0, width, height + overlap))
        stitched.paste(picture.crop((0, seam - overlap, width, height)), (0, seam))
        picture = stitched
    edit.changes += 1
    buffer = io.BytesIO()
    picture.save(buffer, opened.format)
    return buffer.getvalue()
