"""Zip archives: the members' names, and the text of those that are text. Nothing is unpacked."""

from __future__ import annotations

import zipfile
from pathlib import Path

from pytest_agentbench.artifacts.limits import MB, ReadLimits
from pytest_agentbench.artifacts.reader import Document, Unreadable, parsing
from pytest_agentbench.artifacts.signatures import signed_as
from pytest_agentbench.artifacts.text.encoding import decode, is_binary

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read(path: Path) -> Document:
    with parsing("zip archive"):
        archive = zipfile.ZipFile(path)
    texts: list[str] = []
    listing, sections = [], []
    room = ReadLimits.text_characters
    with archive:
        for member in archive.infolist():
            name, text = _name(member), _text(archive, member, room)
            room -= len(text)
            listing.append(f"- {name} ({member.file_size:,} bytes)")
            texts += filter(None, (name, text))
            sections += [f"## {name}\n{text}"] if text else []
    outline = "\n\n".join(["\n".join(["## Members", *listing]), *sections])
    return Document("zip", "\n".join(texts), outline, wrapped=True)


def _name(member: zipfile.ZipInfo) -> str:
    """Without the UTF-8 flag, a name is in whatever encoding its author's system had."""
    if not member.flag_bits & _UTF8_NAME:
        try:
            return decode(member.filename.encode("cp437"))
        except (UnicodeEncodeError, Unreadable):
            pass
    return member.filename


def _text(archive: zipfile.ZipFile, member: zipfile.ZipInfo, room: int) -> str:
    if member.flag_bits & _ENCRYPTED:
        raise Unreadable("it is locked with a password")
    with parsing("zip archive"), archive.open(member) as file:
        data = file.read(4096)
        if is_binary(data) or signed_as(data):
            # Reading to the end verifies the checksum.
            while file.read(MB):
                pass
            return ""
        if member.file_size > room:
            limit = ReadLimits.text_characters
            raise Unreadable(f"its text members are past the limit of {limit:,} bytes")
        data += file.read()
    return decode(data)
