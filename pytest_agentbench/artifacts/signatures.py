"""The bytes that each binary format starts with."""

from __future__ import annotations

import re

SIGNATURES = {
    "pdf": rb"(?:\xef\xbb\xbf)?\s*%PDF-",
    "zip": rb"PK(?:\x03\x04|\x05\x06)",
    "ole": rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "gz": rb"\x1f\x8b",
    "rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf",
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF....WEBP",
    "bmp": rb"BM.{12}[\x0c(48@l|]\0\0\0",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "ico": rb"\0\0\x01\0[^\0]\0...\0[\0\x01]\0",
    "avif": rb"\0\0..ftypavi[fs]",
    "heic": rb"\0\0..ftyp(?:hei[cx]|mif1)",
    "wav": rb"RF64....WAVE|RIFF....WAVE",
    "avi": rb"RIFF....AVI ",
    "flac": rb"fLaC[\0\x80]",
    "ogg": rb"OggS\0",
    "aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "mp3": rb"ID3[\x02-\x04]\0|\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]",
    "m4a": rb"\0\0..ftypM4[AB] ",
    "mov": rb"\0\0..ftypqt  |\0...(?:moov|mdat|wide)",
    "mp4": rb"\0\0..ftyp",
    "webm": rb"\x1a\x45\xdf\xa3.{0,60}\x42\x82.{1,8}webm",
    "mkv": rb"\x1a\x45\xdf\xa3",
}
# What a file may rightly be named, besides the format of its signature.
_ALSO_NAMED = {
    "mp4": ("m4a", "mov"),
    "m4a": ("mp4", "mov"),
    "mov": ("mp4", "m4a"),
    "webm": ("mkv",),
}


def signed_as(head: bytes, named: str | None = None) -> str | None:
    found = next((name for name, sign in SIGNATURES.items() if re.match(sign, head, re.S)), None)
    # An ID3 tag may stand before other sound than MP3.
    tagged = found == "mp3" and head.startswith(b"ID3") and named in ("aac", "flac")
    return named if tagged or named in _ALSO_NAMED.get(found or "", ()) else found
