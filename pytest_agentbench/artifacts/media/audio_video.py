"""Sound and video, decoded to the end. Their text is their tags and subtitles."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import av

from pytest_agentbench.artifacts.media.truncation import is_cut_off
from pytest_agentbench.artifacts.reader import Media, Unreadable, Unsupported, parsing
from pytest_agentbench.artifacts.signatures import signed_as

_DEMUXERS = {"mp4": "mov", "m4a": "mov", "mkv": "matroska", "webm": "matroska"}
_TAGS = ("title", "artist", "album", "comment", "description", "lyrics", "genre")


@dataclass
class _Track:
    stream: Any
    frames: int = 0
    first: float = 0
    last: float = 0
    samples_seconds: float = 0
    size: tuple[int, int] | None = None
    lines: list[str] = field(default_factory=list)
    durations: dict[int, int] = field(default_factory=dict)
    """By time stamp, from the packets, as the frames of PyAV 14 have none."""

    def add(self, frame: Any) -> None:
        if self.stream.type == "subtitle":
            self.lines.append(getattr(frame, "dialogue", b"").decode(errors="replace"))
            return
        if self.stream.type == "audio":
            length = frame.samples / frame.sample_rate
            self.samples_seconds += length
        else:
            rate = self.stream.guessed_rate
            ticks = self.durations.pop(frame.pts, 0)
            length = float(ticks * self.stream.time_base or (1 / rate if rate else 0))
            self.size = self.size or _displayed(frame, self.stream)
        start = self.last if frame.pts is None else float(frame.pts * self.stream.time_base)
        self.first = min(self.first, start) if self.frames else start
        self.last = max(self.last, start + length)
        self.frames += 1

    @property
    def seconds(self) -> float:
        return self.samples_seconds or self.last - self.first


@contextmanager
def opened(path: Path) -> Iterator[tuple[Any, str]]:
    """The container, and its format."""
    with path.open("rb") as file:
        format = signed_as(file.read(4096), path.suffix.lower().lstrip("."))
    if format is None:
        raise Unreadable("it is neither sound nor video")
    demuxer = _DEMUXERS.get(format, format)
    if is_cut_off(path, demuxer):
        raise Unreadable(f"it is not a valid {format} file (it is cut off)")
    # With the demuxer named and no protocol allowed, a playlist cannot open other files or hosts.
    options = {"protocol_whitelist": "none"}
    with (
        path.open("rb") as file,
        parsing(f"{format} file", av.FFmpegError),
        open_container(file, demuxer, options) as source,
    ):
        yield source, format


def read(path: Path) -> Media:
    with opened(path) as (source, format):
        tracks = _decode(source, format)
        tags = [source.metadata, *(track.stream.metadata for track in tracks)]
        lines = [value for one in tags for key, value in one.items() if key.lower() in _TAGS]
        declared = (source.duration or 0) / av.time_base
        described = [_describe(track) for track in tracks if track.frames]
    if not described:
        raise Unreadable(f"it is not a valid {format} file (it holds no sound and no picture)")
    seconds = max(track.seconds for track in tracks)
    if format == "flac" and seconds < declared - 0.001:
        raise Unreadable("it is not a valid flac file (it is cut off)")
    text = "\n".join([*lines, *(line for track in tracks for line in track.lines)])
    text = text.encode(errors="surrogateescape").decode(errors="replace")
    outline = "\n".join([f"{format}, {seconds:.2f} s", *described, text]).strip()
    size = next((track.size for track in tracks if track.size), None)
    return Media(format, text, outline, size=size, seconds=seconds)


def open_container(file: IO[bytes], demuxer: str | None, options: dict[str, str]) -> Any:
    """Open a recording whose tags may be in any encoding."""
    # PyAV 19 dropped this argument, and keeps undecodable bytes as surrogates without it.
    is_older = int(av.__version__.partition(".")[0]) < 19
    lenient: dict[str, Any] = {"metadata_errors": "surrogateescape"} if is_older else {}
    return av.open(file, "r", demuxer, container_options=options, **lenient)


def _decode(source: Any, format: str) -> list[_Track]:
    tracks = {}
    for stream in source.streams:
        is_cover = stream.disposition & av.stream.Disposition.attached_pic
        if stream.type not in ("audio", "video", "subtitle") or is_cover:
            continue
        if stream.codec_context is not None:
            stream.codec_context.thread_count = 1
            tracks[stream.index] = _Track(stream)
        elif stream.type != "subtitle":
            raise Unsupported(f"there is no decoder for its {stream.type}")
    for packet in source.demux([track.stream for track in tracks.values()]) if tracks else ():
        track = tracks[packet.stream.index]
        if track.stream.type == "video" and packet.duration:
            track.durations[packet.pts] = packet.duration
        for frame in packet.decode():
            if getattr(frame, "is_corrupt", False):
                raise Unreadable(f"it is not a valid {format} file (a frame is damaged)")
            track.add(frame)
    return list(tracks.values())


def _displayed(frame: Any, stream: Any) -> tuple[int, int]:
    width, height = round(frame.width * (stream.sample_aspect_ratio or 1)), frame.height
    return (height, width) if frame.rotation % 180 == 90 else (width, height)


def _describe(track: _Track) -> str:
    codec = track.stream.codec_context
    if track.size:
        return f"video: {codec.name}, {track.size[0]} x {track.size[1]}, {track.frames} frames"
    return f"audio: {codec.name}, {codec.sample_rate} Hz, {codec.layout.name}"
