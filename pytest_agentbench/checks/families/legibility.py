"""The check that a file's text can be seen and read."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_agentbench.artifacts.legibility import office
from pytest_agentbench.artifacts.legibility.pieces import Appearance, Look
from pytest_agentbench.artifacts.office.styled_text import StyledDocument
from pytest_agentbench.artifacts.reader import Document, Media, ReaderError
from pytest_agentbench.artifacts.workbook import Workbook
from pytest_agentbench.checks.keywords import KEYWORDS, SearchableText, spell
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    expect,
)

_READERS = {
    "pdf": "pdf:read",
    "svg": "markup:read_svg",
    **dict.fromkeys(("html", "markdown"), "markup:read_web"),
    **dict.fromkeys(("odt", "ods", "odp"), "markup:read_open_document"),
}
_LEAST_POINTS = 6
# A stray mark may be tiny, and a filter or a spare slide hides text on purpose.
_MOST_UNREADABLE, _MOST_HIDDEN = 0.05, 0.5


def legible(trial: Trial, args: Args) -> None:
    name, least = args["file"], args.get("min_pt", _LEAST_POINTS)
    seen: list[str] = []
    unseen: dict[str, list[str]] = {}
    for text, look in _pieces(trial, name, trial.document(name, args.get("doc_type"))):
        why = _trouble(look, least)
        (unseen.setdefault(why, []) if why else seen).append(text)
    total = sum(map(_letters, (seen, *unseen.values())))
    expect(total, f"expected text in {name}, but found none")
    for why, texts in unseen.items():
        share, example = _letters(texts) / total, " ".join("".join(texts[:50]).split())[:80]
        expect(
            share <= (_MOST_HIDDEN if why == "hidden" else _MOST_UNREADABLE),
            f"expected {name} to be legible, but {share:.0%} of its text is {why}: {example!r}",
        )
    wanted = args.get("keywords", [])
    visible = SearchableText(Document("text", "".join(seen), wrapped=True))
    for word in wanted if isinstance(wanted, list) else [wanted]:
        expect(visible.find(word), f"expected {spell(word)!r} in the legible text of {name}")


def _letters(texts: Iterable[str]) -> int:
    return sum(len(word) for text in texts for word in text.split())


def _trouble(look: Look, least: float) -> str | None:
    if look.is_hidden:
        return "hidden"
    if look.is_faint:
        return "lost on its background"
    return f"under {least:g} pt" if look.points is not None and look.points < least else None


def _pieces(trial: Trial, name: str, document: Document) -> Iterable[tuple[str, Look]]:
    if isinstance(document, StyledDocument):
        return office.of_paragraphs(document)
    if isinstance(document, Workbook):
        return office.of_cells(document)
    if reader := _READERS.get(document.format):
        found = trial.read_with(name, f"{office.__package__}.{reader}")
        assert isinstance(found, Appearance)
        return found.pieces
    if isinstance(document, Media) or document.format == "rtf":
        raise ReaderError(f"{name}: we cannot tell how the text of {document.format} files looks")
    return [(document.text, Look())]


_POINTS = {"type": "number", "exclusiveMinimum": 0}
_SCHEMA = arguments("file", file=PATH, doc_type=TEXT, keywords=KEYWORDS, min_pt=_POINTS)
TYPES = {"legible": CheckType(_SCHEMA, legible, FILE_ALIASES)}
