"""Saying where a file's pictures differ from what its author saw, for lack of fonts."""

from __future__ import annotations

import re
import shutil
import subprocess
import unicodedata
from functools import cache

from pytest_agentbench.artifacts.office.styled_text import StyledDocument
from pytest_agentbench.artifacts.reader import Document, Pdf
from pytest_agentbench.artifacts.workbook import Workbook

_FAMILY = re.compile(r"""font-family\s*[:=]\s*(?:&quot;|["'])*([^"';,<>{}&]+)""", re.IGNORECASE)
_GENERIC = re.compile(
    r"(ui-)?(sans-)?serif|monospace|cursive|fantasy|system-ui|inherit|-.*|var\(.*"
)
_DRAWN_BY_US = ("docx", "pptx", "xlsx", "xls", "odt", "ods", "odp", "html", "svg")
_MOST_NAMED = 8


def font_notes(document: Document) -> list[str]:
    names, text = _named_in(document), document.text[:100_000]
    if not names and document.format not in _DRAWN_BY_US:
        return []
    if not (installed := _installed()):
        return ["which fonts its pictures lack is not known, since fc-list found none"]
    families, letters = installed
    notes = []
    if missing := sorted(one for one in names if one.casefold() not in families):
        notes.append(
            f"its pictures have other fonts in place of {', '.join(missing[:_MOST_NAMED])}"
        )
    seen = (one for one in dict.fromkeys(text) if unicodedata.category(one)[0] in "LNPS")
    if lost := [one for one in seen if not any(ord(one) in span for span in letters)]:
        notes.append(
            f"its pictures show boxes for {''.join(lost[:_MOST_NAMED])}, since no font on this "
            "machine has such characters"
        )
    return notes


def _named_in(document: Document) -> set[str]:
    names: list[object] = []
    if isinstance(document, StyledDocument):
        for run in (run for part in document.passages for one in part for run in one.runs):
            is_asian = any(letter >= "\u2e80" for letter in run.text)
            names += [run.font.latin, run.font.east_asian if is_asian else None]
    elif isinstance(document, Workbook):
        names += [one.get("font_name") for sheet in document.sheets for one in sheet.looks.styles]
    elif document.format in ("html", "svg"):
        names += _FAMILY.findall(document.outline)
    elif isinstance(document, Pdf):
        names += document.absent_fonts
    return {name for one in names if one and not _GENERIC.fullmatch(name := str(one).strip())}


@cache
def _installed() -> tuple[frozenset[str], tuple[range, ...]] | None:
    """The families that fontconfig knows, and the characters that any of them has."""
    if not (program := shutil.which("fc-list")):
        return None
    listing = subprocess.run([program, "-f", "%{family}\t%{charset}\n"], capture_output=True).stdout
    rows = [line.split("\t") for line in listing.decode(errors="replace").splitlines()]
    families = frozenset(name.casefold() for row in rows for name in row[0].split(","))
    spans = {word for row in rows for word in row[-1].split()}
    ends = sorted((int(one.split("-")[0], 16), int(one.split("-")[-1], 16)) for one in spans)
    merged: list[range] = []
    for first, last in ends:
        if merged and first <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, last + 1))
        else:
            merged.append(range(first, last + 1))
    return (families, tuple(merged)) if rows else None
