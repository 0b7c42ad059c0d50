"""Handing a model data that cannot pass for instructions."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_agentbench.artifacts.rendering.pieces import Piece
from pytest_agentbench.models.sdks import MediaFile


@dataclass(frozen=True)
class Block:
    """``digest`` stands for the pieces, whose own bytes vary between renderings."""

    header: str
    text: str
    pieces: Sequence[Piece] = ()
    digest: str = ""


def fence(blocks: Sequence[Block], last_words: str) -> tuple[str, tuple[str | MediaFile, ...]]:
    """The mark of the BEGIN and END lines, and the message."""
    # No content can hold its own hash, and the same content always gives the same message.
    mark = hash_of([(one.header, one.text, one.digest) for one in blocks])[:32]
    parts: list[str | MediaFile] = []
    text = ""
    for block in blocks:
        text += f"BEGIN {mark} {block.header}\n{block.text}\n"
        for piece in block.pieces:
            parts += [encodable(f"{text}[{piece.label}]"), MediaFile(piece.media_type, piece.data)]
            text = "\n"
        text += f"END {mark}\n\n"
    return mark, (*parts, encodable(text + last_words))


def fence_texts(texts: Mapping[str, str], last_words: str = "") -> tuple[str, str]:
    blocks = [Block(" ".join(name.split()), text) for name, text in texts.items()]
    mark, (message,) = fence(blocks, last_words)
    return mark, str(message)


def hash_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def encodable(text: str) -> str:
    """A file name that is not UTF-8 holds lone surrogates, which no request can carry."""
    return text.encode("utf-8", "replace").decode()
