"""Whether a sound or video file is shorter than its own structure says. Decoders forgive that."""

from __future__ import annotations

import mmap
import re
from pathlib import Path

_UNKNOWN_SIZES = (0, 0x7FFFFFFF, 0xFFFFFFFF)


def is_cut_off(path: Path, demuxer: str) -> bool:
    ends = {"mov": _boxes, "wav": _riff, "avi": _riff, "matroska": _ebml, "ogg": _pages}
    declared_end = {**ends, "mp3": _xing, "aac": _adts}.get(demuxer)
    if declared_end is None:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return declared_end(data) > len(data)


def _boxes(data: mmap.mmap) -> int:
    at = 0
    while re.fullmatch(
        rb"ftyp|moov|mdat|moof|mfra|sidx|free|skip|wide|uuid", data[at + 4 : at + 8]
    ):
        size = int.from_bytes(data[at : at + 4])
        size = int.from_bytes(data[at + 8 : at + 16]) if size == 1 else size
        if size < 8:
            break
        at += size
    return at


def _riff(data: mmap.mmap) -> int:
    size = int.from_bytes(data[4:8], "little")
    # A program that writes to a pipe leaves a placeholder. Others count the header in, wrongly.
    return 0 if size in _UNKNOWN_SIZES or size >= 0x7FFF0000 else size


def _ebml(data: mmap.mmap) -> int:
    at = data.find(b"\x18\x53\x80\x67", 0, 4096) + 4
    if at < 4 or at >= len(data):
        return 0
    width = 9 - data[at].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(data[at : at + width]) & unknown
    return 0 if size == unknown else at + width + size


def _pages(data: mmap.mmap) -> int:
    at, closed = 0, False
    while data[at : at + 4] == b"OggS" and at + 27 <= len(data):
        closed, count = bool(data[at + 5] & 4), data[at + 26]
        at += 27 + count + sum(data[at + 27 : at + 27 + count])
    return at if closed else len(data) + 1


def _after_id3(data: mmap.mmap) -> int:
    if data[:3] != b"ID3":
        return 0
    return 10 + sum(byte << 7 * place for place, byte in enumerate(data[6:10][::-1]))


def _xing(data: mmap.mmap) -> int:
    start = _after_id3(data)
    frame = data[start : start + 64]
    header = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", frame, re.S)
    # Encoders differ on whether the count takes in the tags, so it is a lower bound.
    return int.from_bytes(header[1]) if header else 0


def _adts(data: mmap.mmap) -> int:
    at = _after_id3(data)
    while data[at : at + 1] == b"\xff":
        at += max(int.from_bytes(data[at + 3 : at + 6]) >> 5 & 0x1FFF, 7)
    return at
