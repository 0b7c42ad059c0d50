"""Frames of a video, and the sound of a video or an audio file."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator
from typing import Any

import av

from pytest_agentbench.artifacts.media.audio_video import open_container
from pytest_agentbench.artifacts.rendering.pictures import picture
from pytest_agentbench.artifacts.rendering.pieces import Piece, RenderError, Rendering, RenderJob

_MOST_FRAMES = 12
_FRAME_PIXELS = 1024
_SAMPLE_RATE = 32_000
# A playlist under a video's name would have FFmpeg open other files and URLs.
_OPTIONS = {
    "format_whitelist": "mov,mp4,m4a,avi,matroska,webm,mp3,wav,flac,ogg,aac",
    "protocol_whitelist": "none",
}


def render(job: RenderJob) -> Rendering:
    frames, sound = _frames(job), _sound(job)
    if not frames.pieces and not sound.pieces:
        raise RenderError("no picture or sound in it could be decoded")
    return Rendering(frames.pieces + sound.pieces, frames.notes + sound.notes)


@contextlib.contextmanager
def _opened(job: RenderJob) -> Iterator[Any]:
    with job.path.open("rb") as file, open_container(file, None, _OPTIONS) as container:
        yield container


def _frames(job: RenderJob) -> Rendering:
    with _opened(job) as container:
        cover = av.stream.Disposition.attached_pic
        stream = next((one for one in container.streams.video if not one.disposition & cover), None)
        if stream is None:
            return Rendering()
        # Headers may lack the duration, or lie about it. Packets are cheap to list.
        packets = [one.pts for one in container.demux(stream) if one.size]
        index = stream.index
    count = min(_MOST_FRAMES, job.limits.pictures, len(packets))
    wanted = [(2 * step + 1) * len(packets) // (2 * count) for step in range(count)]
    pieces = []
    with _opened(job) as container:
        stream = container.streams[index]
        stamps = sorted(pts for pts in packets if pts is not None)
        if len(set(stamps)) == len(packets) and container.format.name != "avi":
            frames = _by_seeking(container, stream, [stamps[number] for number in wanted])
        else:
            frames = (one for at, one in enumerate(container.decode(stream)) if at in wanted)
        for frame in frames:
            image = frame.to_image().rotate(frame.rotation, expand=True)
            label = "a frame" if frame.time is None else f"the frame at {frame.time:.2f} s"
            pieces.append(picture(label, image, min(_FRAME_PIXELS, job.limits.pixels)))
    if packets and not pieces:
        raise RenderError("none of its frames could be decoded")
    note = f"{len(pieces)} of its {len(packets):,} frames are shown, at even steps"
    return Rendering(tuple(pieces), (note,) if len(pieces) < len(packets) else ())


def _by_seeking(container: Any, stream: Any, stamps: list[int]) -> Iterator[Any]:
    for stamp in stamps:
        container.seek(stamp, stream=stream)
        for frame in container.decode(stream):
            if frame.pts is None or frame.pts >= stamp:
                yield frame
                break


def _sound(job: RenderJob) -> Rendering:
    """As mono MP3, which is small, and one of the two forms that Chat Completions takes."""
    mp3 = io.BytesIO()
    seconds = 0.0
    notes = []
    with _opened(job) as container:
        if not container.streams.audio:
            return Rendering()
        with av.open(mp3, "w", format="mp3") as output:
            track: Any = output.add_stream("mp3", rate=_SAMPLE_RATE, layout="mono")
            track.bit_rate = 64_000
            for frame in container.decode(audio=0):
                if seconds >= job.limits.sound_seconds:
                    notes.append(f"only its first {job.limits.sound_seconds} s of sound are given")
                    break
                seconds += frame.samples / frame.sample_rate
                frame.pts = None
                output.mux(track.encode(frame))
            output.mux(track.encode(None))
    piece = Piece("the sound, as mono MP3", "audio/mpeg", mp3.getvalue())
    return Rendering((piece,) if seconds else (), tuple(notes))
