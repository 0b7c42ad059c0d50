"""Editing pictures, sound and video."""

from __future__ import annotations

import io
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import av
from PIL import Image, ImageSequence

from pytest_agentbench.artifacts.reader import Document, Media
from pytest_agentbench.authoring.mutation.content import Content, Edit, OwnChanges

_MUXERS = {"mkv": "matroska", "m4a": "ipod", "aac": "adts"}
_ENCODERS = {"mp3float": "mp3", "vorbis": "libopus", "opus": "libopus", "libdav1d": "libsvtav1"}
_MOST_FRAMES = 20_000
_MOST_BYTES = 1 << 30


def picture(path: Path, _: Document) -> Content:
    with Image.open(path) as image:
        format, info = image.format, dict(image.info)
        frames = [one.copy() for one in ImageSequence.Iterator(image)]

    def change(how: Callable[[Image.Image], Image.Image]) -> None:
        frames[:] = map(how, frames)

    def save() -> bytes:
        more = {"save_all": True, "append_images": frames[1:]} if frames[1:] else {}
        kept = {key: info[key] for key in ("dpi", "icc_profile", "exif", "duration") if key in info}
        frames[0].save(out := io.BytesIO(), format, **kept, **more)
        return out.getvalue()

    own: OwnChanges = {
        ("blank", "it is all white"): partial(
            change, lambda one: Image.new("RGB", one.size, "white").convert(one.mode)
        ),
        ("reversed", "it is upside down"): partial(change, lambda one: one.rotate(180)),
    }
    if format == "PNG":
        own["resaved", "another library wrote it"] = lambda: None
    return Content(save, own=own)


def recording(path: Path, document: Document) -> Content:
    assert isinstance(document, Media)
    edits: dict[str, Callable[[str, list[Any]], list[Any]]] = {}

    def use(edit: Callable[[str, list[Any]], list[Any]]) -> Edit:
        return partial(edits.update, chosen=edit)

    own = {
        ("cut-short", "its second half is gone"): use(lambda _, frames: frames[: len(frames) // 2]),
        ("reversed", "its halves changed places"): use(
            lambda _, frames: frames[len(frames) // 2 :] + frames[: len(frames) // 2]
        ),
        ("resaved", "it is encoded again"): use(lambda _, frames: frames),
    }
    with av.open(str(path)) as source:
        if source.streams.audio:
            own["silent", "it has no sound"] = use(partial(_zeroed, "audio"))
    if document.size:
        own["blank", "its picture is one colour"] = use(partial(_zeroed, "video"))
    return Content(lambda: _encoded(path, document.format, edits["chosen"]), own=own)


def _zeroed(wanted: str, kind: str, frames: list[Any]) -> list[Any]:
    if kind != wanted:
        return frames
    made: list[Any] = []
    for one in frames:
        if kind == "video":
            made.append(av.VideoFrame(one.width, one.height, one.format.name))
        else:
            made.append(av.AudioFrame(one.format.name, one.layout.name, one.samples))
            made[-1].sample_rate = one.sample_rate
        for plane in made[-1].planes:
            plane.update(bytes([128 * (one.format.name[:2] in ("u8", "yu"))]) * plane.buffer_size)
    return made


def _encoded(path: Path, format: str, edit: Callable[[str, list[Any]], list[Any]]) -> bytes:
    out = io.BytesIO()
    with av.open(str(path)) as source, av.open(out, "w", _MUXERS.get(format, format)) as target:
        target.metadata.update(source.metadata)
        tracks: list[Any] = [*source.streams.video[:1], *source.streams.audio[:1]]
        for old, new in [(one, _like(one, target)) for one in tracks]:
            area = old.width * old.height * 2 if old.type == "video" else 1
            with av.open(str(path)) as again:
                decoded = again.decode(again.streams[old.index])
                frames = list(islice(decoded, min(_MOST_FRAMES, _MOST_BYTES // area)))
            time = 0
            for frame in edit(old.type, frames):
                frame.pts, frame.time_base = time, new.codec_context.time_base
                time += getattr(frame, "samples", 1)
                target.mux(new.encode(frame))
            target.mux(new.encode())
    return out.getvalue()


def _like(old: Any, target: Any) -> Any:
    name = _ENCODERS.get(old.codec_context.name, old.codec_context.name)
    if old.type == "audio":
        new = target.add_stream(name, 48000 if name == "libopus" else old.rate)
        new.layout, new.bit_rate = (
            {1: "mono", 2: "stereo"}.get(old.channels, old.layout),
            old.bit_rate or 96000,
        )
        new.codec_context.time_base = Fraction(1, old.rate)
    else:
        new = target.add_stream(name, old.guessed_rate, {"crf": "16", "preset": "veryfast"})
        new.width, new.height, new.pix_fmt = old.width, old.height, old.pix_fmt
        new.codec_context.time_base = 1 / old.guessed_rate
    return new
