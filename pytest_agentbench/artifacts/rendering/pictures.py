"""Images and PDF pages, as opaque pictures of a bounded size."""

from __future__ import annotations

import io
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from pytest_agentbench.artifacts.rendering.pieces import (
    Piece,
    Rendering,
    RenderJob,
    RenderLimits,
    sampling_note,
    spread,
)

_LARGEST_PNG = 400_000
_MOST_FRAMES = 8
_DECODERS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def picture(label: str, image: Image.Image, pixels: int) -> Piece:
    """PNG keeps text sharp; JPEG is for what would be heavy in PNG."""
    image = image.convert("RGB")
    image.thumbnail((pixels, pixels), Image.Resampling.LANCZOS)
    image.info.clear()
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    if png.tell() <= _LARGEST_PNG:
        return Piece(label, "image/png", png.getvalue())
    image.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Piece(label, "image/jpeg", jpeg.getvalue())


def flattened(image: Image.Image) -> tuple[Image.Image, str]:
    """The image on a ground that it stands out from, and words for its label."""
    if image.mode.startswith("I") or image.mode == "F":
        # Converting would clip all values above 255 to white.
        image = image.convert("F")
        top = image.getextrema()[1]
        scale = 255 if isinstance(top, float) and top <= 1 else 1 / 257
        image = image.point(lambda value: value * scale)
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return image, ""
    light = alpha.getbbox() and ImageStat.Stat(image.convert("L"), alpha).mean[0] > 200
    name, colour = ("dark grey", "#404040") if light else ("white", "white")
    ground = Image.new("RGBA", image.size, colour)
    return Image.alpha_composite(ground, image), f", with its transparent parts shown {name}"


def render_image(job: RenderJob) -> Rendering:
    # The memory limit bounds the size instead.
    Image.MAX_IMAGE_PIXELS = None
    pieces, notes = [], []
    with Image.open(job.path, formats=_DECODERS) as image:
        # A camera's JPEG may carry previews as further frames.
        total = 1 if job.format == "jpeg" else getattr(image, "n_frames", 1)
        if max(image.size) > job.limits.pixels:
            size = f"{image.width} x {image.height}"
            notes.append(f"scaled down from {size} to {job.limits.pixels} pixels on its long side")
        for index in spread(range(total), min(job.limits.pictures, _MOST_FRAMES)):
            image.seek(index)
            frame, ground = flattened(ImageOps.exif_transpose(image))
            label = f"frame {index + 1} of {total}" if total > 1 else "the image"
            pieces.append(picture(label + ground, frame, job.limits.pixels))
    return Rendering(tuple(pieces), (*notes, *sampling_note(len(pieces), total, "frames")))


def render_pdf(job: RenderJob) -> Rendering:
    return pdf_pages(job.path, "page", job.limits)


def pdf_pages(path: Path, unit: str, limits: RenderLimits) -> Rendering:
    import pypdfium2

    pieces = []
    with pypdfium2.PdfDocument(path) as pdf:
        pdf.init_forms()
        total = len(pdf)
        for index in spread(range(total), limits.pictures):
            page = pdf[index]
            image = page.render(scale=limits.pixels / max(page.get_size())).to_pil()
            pieces.append(picture(f"{unit} {index + 1} of {total}", image, limits.pixels))
            page.close()
    return Rendering(tuple(pieces), sampling_note(len(pieces), total, f"{unit}s"))
