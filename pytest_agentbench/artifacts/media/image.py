"""Pictures, with every frame decoded. There is no OCR, so they hold no text."""

from __future__ import annotations

from pathlib import Path

from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from pytest_agentbench.artifacts.reader import Media, Unreadable, parsing
from pytest_agentbench.artifacts.signatures import signed_as

_QUARTER_TURNS = (5, 6, 7, 8)


def read(path: Path) -> Media:
    with path.open("rb") as file:
        format = signed_as(file.read(64))
    if format is None:
        raise Unreadable("it is not a picture")
    # Naming the format keeps the file from Pillow's other plugins, one of which runs Ghostscript.
    plugins = [format.upper()]
    with parsing(f"{format} picture"):
        try:
            with Image.open(path, formats=plugins) as image:
                image.verify()
        except UnidentifiedImageError:
            raise ValueError("its header is damaged") from None
        except Image.DecompressionBombError as error:
            raise Unreadable(f"it is too large to decode ({error})") from None
        with Image.open(path, formats=plugins) as image:
            image.load()
            turned = image.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS
            width, height = image.size[::-1] if turned else image.size
            delays = []
            for frame in ImageSequence.Iterator(image):
                frame.load()
                delays.append(frame.info.get("duration", 0))
    seconds = sum(delays) / 1000 if len(delays) > 1 and any(delays) else None
    outline = f"{format} picture, {width} x {height} pixels"
    outline += f", {len(delays)} frames" if len(delays) > 1 else ""
    pages = len(delays) if format == "tiff" else None
    return Media(format, "", outline, pages=pages, size=(width, height), seconds=seconds)
