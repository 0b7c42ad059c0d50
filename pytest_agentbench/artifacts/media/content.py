"""Whether a picture, a sound or a video holds anything, and what a picture looks like."""

from __future__ import annotations

from array import array
from dataclasses import dataclass
from pathlib import Path

import av
from PIL import Image, ImageOps

from pytest_agentbench.artifacts.media.audio_video import opened
from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.signatures import signed_as

SIDE = 24
_LEAST_CONTRAST = 12
_LEAST_PEAK = 100  # Of 32,768, which is about -50 dB.


@dataclass(frozen=True)
class MediaContent(Document):
    """The shares of the frames that are not blank, and not silent. None if it has no such frame."""

    seen: float | None = None
    heard: float | None = None
    thumbnail: bytes = b""


def read_picture(path: Path) -> MediaContent:
    with path.open("rb") as file:
        format = str(signed_as(file.read(64)))
    with Image.open(path, formats=[format.upper()]) as image:
        upright = (ImageOps.exif_transpose(image) or image).convert("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    grey = ImageOps.autocontrast(shown.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX))
    # White on nothing is meant for a dark ground.
    is_seen = _varies(shown) or _varies(upright.getchannel("A"))
    return MediaContent(format, "", seen=float(is_seen), thumbnail=grey.tobytes())


def read_recording(path: Path) -> MediaContent:
    seen, heard = [], []
    resampler = av.AudioResampler("s16", "mono")
    with opened(path) as (source, _):
        cover = av.stream.Disposition.attached_pic
        pictures = [one for one in source.streams.video if not one.disposition & cover]
        for frame in source.decode(*pictures[:1], *source.streams.audio[:1]):
            if isinstance(frame, av.VideoFrame):
                seen.append(_varies(frame.reformat(160, 90, "rgb24").to_image()))  # type: ignore[no-untyped-call]
                continue
            for one in resampler.resample(frame):
                samples = array("h", bytes(one.planes[0])[: one.samples * 2])
                heard.append(max(samples, default=0) >= _LEAST_PEAK)
    shares = [sum(one) / len(one) if one else None for one in (seen, heard)]
    return MediaContent("recording", "", seen=shares[0], heard=shares[1])


def _varies(image: Image.Image) -> bool:
    bands = (one.getextrema() for one in image.split())
    return any(high - low >= _LEAST_CONTRAST for low, high in bands)  # type: ignore[operator]
