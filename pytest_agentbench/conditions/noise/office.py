"""Variants of Office files. Their XML is edited in place, so styles, charts and images stay."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from copy import deepcopy
from datetime import date, timedelta
from typing import Any

from lxml import etree

from pytest_agentbench.conditions.noise.edits import Edit

_MOST_UNPACKED = 64 << 20
_DATE_SERIALS = range(36526, 55000)


def vary(data: bytes, edit: Edit) -> bytes:
    members = unpack(data)
    for name, content in members.items():
        if name == "docProps/core.xml":
            members[name] = _backdated(content, edit)
        elif edit.kind != "backup":
            members[name] = _edited(name, content, edit)
    return pack(members)


def unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(one.file_size for one in package.infolist()) > _MOST_UNPACKED:
            raise ValueError("too large to edit")
        return {name: package.read(name) for name in package.namelist()}


def pack(members: Mapping[str, bytes]) -> bytes:
    """Members carry the date 1980-01-01, as in files that Office writes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as package:
        for name, content in members.items():
            package.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _backdated(properties: bytes, edit: Edit) -> bytes:
    age = timedelta(edit.rng.randint(3, 90))

    def earlier(found: re.Match[bytes]) -> bytes:
        return str(date.fromisoformat(found[0].decode()) - age).encode()

    return re.sub(rb"(?<=>)[12]\d{3}-\d\d-\d\d(?=T)", earlier, properties)


def _edited(name: str, content: bytes, edit: Edit) -> bytes:
    for pattern, change in _PARTS.items():
        if re.fullmatch(pattern, name):
            root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
            change(root, edit)
            return bytes(etree.tostring(root, encoding="UTF-8", standalone=True))
    return content


def _runs(root: Any, edit: Edit) -> None:
    for run in root.iter("{*}t"):
        run.text = edit.values(run.text or "")


def _paragraphs(root: Any, edit: Edit) -> None:
    # A paragraph with a picture, a field or a section break has ties to other parts.
    tied = ("{*}drawing", "{*}sectPr", "{*}bookmarkStart", "{*}bookmarkEnd", "{*}fldChar")
    for body in root.iter("{*}body", "{*}txBody"):
        plain = [
            one
            for one in body.findall("{*}p")
            if one.find(".//{*}t") is not None and next(one.iter(*tied), None) is None
        ]
        if body.tag.endswith("txBody") and len(plain) < 2:
            continue
        wanted = edit.parts(plain)
        for dropped in plain[len(wanted) :]:
            body.remove(dropped)
        for index in range(1, len(wanted)):
            if wanted[index] in wanted[:index]:
                wanted[index] = deepcopy(wanted[index])
                wanted[index - 1].addnext(wanted[index])
    _runs(root, edit)


def _sheet(root: Any, edit: Edit) -> None:
    rows = [row for row in root.iter("{*}row") if row.get("r")]
    plain = [row for row in rows[1:] if len(row) and row.find(".//{*}f") is None]
    if edit.kind == "duplicated_text" and plain:
        last = rows[-1]
        for row in plain[-3:]:
            number = str(int(last.get("r")) + 1)
            last.addnext(last := deepcopy(row))
            last.set("r", number)
            for cell in last.iterfind("{*}c[@r]"):
                cell.set("r", re.sub(r"\d+", number, cell.get("r")))
            edit.changes += 1
        for extent in root.iterfind("{*}dimension"):
            extent.set("ref", re.sub(r"\d+$", last.get("r"), extent.get("ref")))
    elif edit.kind == "older_version":
        for row in plain[len(edit.parts(plain)) :]:
            row.getparent().remove(row)
    _cells(root, edit)


def _cells(root: Any, edit: Edit) -> None:
    for cell in root.iter("{*}c"):
        value = cell.find("{*}v")
        if value is None or cell.get("t", "n") != "n" or cell.find("{*}f") is not None:
            continue
        text = value.text or ""
        if cell.get("s") and text.isdigit() and int(text) in _DATE_SERIALS:
            value.text = str(int(text) - edit.picks())
        else:
            value.text = edit.values(text)
    _runs(root, edit)


def _recalculate(root: Any, edit: Edit) -> None:
    for settings in root.iterfind("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")


_PARTS = {
    r"word/document\.xml|ppt/slides/[^/]+\.xml": _paragraphs,
    r"xl/worksheets/[^/]+\.xml": _sheet,
    r"xl/sharedStrings\.xml": _runs,
    r"xl/workbook\.xml": _recalculate,
}
