"""The text in an Office package's XML, with the links and properties that no page shows."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from pytest_agentbench.artifacts.limits import MB
from pytest_agentbench.artifacts.reader import Unreadable, parsing

FORMATS = ("docx", "xlsx", "pptx")
Edits = Callable[[str], Sequence[tuple[int, int, str]]]

_UNPACKED_MB = 200
_XML = (".xml", ".rels", ".vml")
_ATTRIBUTES = {"author", "descr", "title", "display", "displayName", "tooltip", "userId", "instr"}
_ATTRIBUTES_OF = {
    **dict.fromkeys(("sheet", "tableColumn", "cmAuthor", "author"), "name"),
    "absPath": "url",
    "s": "v",
}


def spliced(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    pieces, done = [], 0
    for start, end, new in edits:
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def contents(content: bytes) -> tuple[str, list[str]]:
    """All the text, and the names of the pictures and embedded files."""
    texts: list[str] = []

    def note(text: str) -> Sequence[tuple[int, int, str]]:
        texts.append(text)
        return ()

    rewritten(content, note)
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    opaque = ("/media/", "/embeddings/", "vbaProject.bin")
    return "\n".join(dict.fromkeys(texts)), [
        name for name in names if any(part in name for part in opaque) and not name.endswith("/")
    ]


def rewritten(content: bytes, edits: Edits) -> bytes:
    """Parts with nothing to replace keep their bytes, and so does such a package."""
    from lxml import etree

    with parsing("Office file"), zipfile.ZipFile(io.BytesIO(content)) as package:
        if sum(member.file_size for member in package.infolist()) > _UNPACKED_MB * MB:
            raise Unreadable(f"it unpacks to more than the limit of {_UNPACKED_MB} MB")
        parts = {name: package.read(name) for name in package.namelist()}
    changed = {}
    for name, data in parts.items():
        if name.endswith(_XML):
            with parsing("Office file"):
                root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
            before = etree.tostring(root)
            _rewrite(root, edits)
            if etree.tostring(root) != before:
                changed[name] = etree.tostring(root, encoding="UTF-8", xml_declaration=True)
    if not changed:
        return content
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as package:
        for name, data in (parts | changed).items():
            package.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _rewrite(root: Any, edits: Edits) -> None:
    lines: list[list[Any]] = [[]]
    for node in root.iter("{*}*"):
        tag = _local(node.tag)
        if tag in ("p", "si", "is", "text", "br", "tab", "cr"):
            lines.append([])
        if node.text and tag in ("t", "delText"):
            lines[-1].append(node)
        elif node.text and node.text.strip():
            node.text = spliced(node.text, edits(node.text))
        for key, value in node.items():
            link = key == "Target" and node.get("TargetMode") == "External"
            if link or _local(key) in _ATTRIBUTES or key == _ATTRIBUTES_OF.get(tag):
                node.set(key, spliced(value, edits(value)))
    for line in filter(None, lines):
        _rewrite_runs(line, edits)


def _rewrite_runs(runs: list[Any], edits: Edits) -> None:
    """Word cuts text into runs anywhere. A stand-in goes into the run where its value began."""
    texts = [run.text for run in runs]
    changes = edits("".join(texts))
    for run, text, offset in zip(runs, texts, accumulate(map(len, texts), initial=0), strict=False):
        own = [
            (max(start - offset, 0), end - offset, new if start >= offset else "")
            for start, end, new in changes
            if start < offset + len(text) and end > offset
        ]
        if own:
            run.text = spliced(text, own)
            if "drawingml" not in run.tag:
                run.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _local(name: str) -> str:
    return name.rpartition("}")[2]
