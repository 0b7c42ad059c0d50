"""A long XML list, such as a sheet's rows, cut into pieces that can each be read alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, fromstring

from openpyxl.utils import escape

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
PIECE_BYTES = 128 * 1024
"""A part that is smaller is not worth cutting."""

_LONGEST_ITEM = 4 * 1024 * 1024
# No DTD and no other encoding, either of which would change what a piece means.
_START = re.compile(
    rb"""(?:\xef\xbb\xbf)?(?:<\?xml version=["']1\.0["'](?: encoding=["'](?i:utf-8)["'])?"""
    rb"""(?: standalone=["']\w+["'])? ?\?>)?\s*<(\w+)(?:\s+[\w:]+="[^"<]*")*\s*>"""
)
_NOT_LITERAL = re.compile("[&\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Irregular(Exception):
    """The part must be parsed whole."""


class Fragments:
    """The ``item`` elements inside ``parent``, which is the root or a child of it.

    A piece that is well formed alone leaves the parser as it found it, so it means the same alone
    as in its place. Whoever reads the pieces must show that of each, and of the ``rest``.
    """

    def __init__(self, stream: IO[bytes], parent: str, item: str) -> None:
        self._stream, self._parent_end = stream, f"</{parent}>".encode()
        self._item_end = f"</{item}>".encode()
        first = stream.read(PIECE_BYTES)
        if len(first) < PIECE_BYTES or not (start := _START.match(first)):
            raise Irregular
        self._open, self._close = start[0], b"</%s>" % start[1]
        is_root = self._close == self._parent_end
        head, opening, self._unread = first.partition(
            start[0] if is_root else b"<%s>" % parent.encode()
        )
        self._head = head + opening
        root = fromstring(self._head + self._parent_end + (b"" if is_root else self._close))
        last = root if is_root else root[-1]
        if last.tag != MAIN + parent or root.find(f".//{MAIN}{item}") is not None:
            raise Irregular

    def __iter__(self) -> Iterator[str]:
        while True:
            piece, end, self._unread = self._unread.rpartition(self._item_end)
            if end:
                yield (piece + end).decode()
            if self._parent_end in self._unread or not (more := self._stream.read(PIECE_BYTES)):
                return
            if len(self._unread) > _LONGEST_ITEM:
                raise Irregular
            self._unread += more

    def document(self, piece: str) -> bytes:
        return self._open + piece.encode() + self._close

    def parse(self, piece: str) -> Element:
        return fromstring(self.document(piece))

    def rest(self) -> bytes:
        """The part without the pieces."""
        return self._head + self._unread + self._stream.read()


def unescape(text: str) -> str:
    """An emoji may be written as the two halves that it has in UTF-16."""
    return escape.unescape(text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def plain_texts(sources: list[str]) -> list[str]:
    """The text of ``t`` elements, from their content as written, which has no tag."""
    joined = "<".join(sources)
    if _NOT_LITERAL.search(joined) or "]]>" in joined:
        parsed = fromstring(f"<all><t>{joined.replace('<', '</t><t>')}</t></all>")
        return [unescape(one.text or "") for one in parsed]
    return list(map(unescape, sources)) if "_x" in joined else sources
