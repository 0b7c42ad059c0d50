"""An email: its headers, its bodies and its attachments' names, all decoded."""

from __future__ import annotations

import codecs
import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document, Unreadable, parsing
from pytest_agentbench.artifacts.text.encoding import decode, is_binary
from pytest_agentbench.artifacts.text.ics import unescaped, unfolded
from pytest_agentbench.artifacts.text.web_page import visible_text

# What a mail program shows. A keyword is not to be found in a Message-ID or a boundary.
_SHOWN = ("from", "sender", "reply-to", "to", "cc", "bcc", "date", "subject")
# What mail programs mean by these names.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso8859-1": "cp1252", "shift_jis": "cp932"}
_BROKEN = {
    "NoBoundaryInMultipartDefect": "its parts have no boundary",
    "StartBoundaryNotFoundDefect": "its first part is missing",
    "CloseBoundaryNotFoundDefect": "it is cut off",
    "InvalidBase64LengthDefect": "a part's base64 is cut off",
}


def read(path: Path) -> Document:
    data = path.read_bytes()
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) or is_binary(data[:4096]):
        data = decode(data).encode()
    with parsing("email"):
        message = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
        parts = list(message.walk())
    text = "\n".join(line for part in parts for line in _lines(part) if line.strip())
    causes = [_BROKEN.get(type(defect).__name__) for part in parts for defect in part.defects]
    if not any(name.lower() in _SHOWN for name, _ in message.raw_items()):
        causes.insert(0, "it has no From, To or Subject header")
    cause = next(filter(None, causes), None)
    defect = f"it is not a valid email ({cause})" if cause else None
    return Document("eml", text, wrapped=True, defect=defect)


def _lines(part: Message) -> Iterator[str]:
    for name, raw in part.raw_items():
        if name.lower() in _SHOWN:
            yield f"{name}: {_header(raw, part.get_content_charset())}"
    with parsing("email"):
        filename, content = part.get_filename(), part.get_payload(decode=True)
    if filename:
        yield _unmangled(filename, None)
    kind = part.get_content_type()
    if not isinstance(content, bytes) or not kind.startswith(("text/", "multipart/")):
        return
    try:
        text = _decoded(content, part.get_content_charset())
    except Unreadable:
        return
    if kind == "text/calendar":
        text = unescaped(unfolded(text))
    yield visible_text(text) if kind == "text/html" else text


def _header(raw: str, charset: str | None) -> str:
    line = _unmangled(re.sub(r"\r?\n(?=[ \t])", "", raw), charset)
    # Mailers label GBK as its subset, GB2312.
    line = re.sub(r"=\?(?:gb2312|gbk)\?", "=?gb18030?", line, flags=re.I)
    # Read as free text, since the address parser drops what it finds malformed.
    with parsing("email"):
        return str(email.policy.default.header_factory("subject", line)).strip()


def _unmangled(text: str, charset: str | None) -> str:
    """The parser keeps a header's unencoded bytes as surrogates."""
    return _decoded(text.encode("utf-8", "surrogateescape"), charset)


def _decoded(data: bytes, charset: str | None) -> str:
    """The declared charset holds, unless the bytes are UTF-8 or do not fit it."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(charset or "").name
            return data.decode(_SUPERSETS.get(name, name)).replace("\r\n", "\n")
    return decode(data)
