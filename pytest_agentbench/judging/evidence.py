"""What the judge is shown of an artifact and its references, and how it is cut to fit."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pytest_agentbench.artifacts.rendering.pieces import Piece, spread

ARTIFACT_CHARACTERS = 120_000
REFERENCE_CHARACTERS = 120_000
ARTIFACT_PIECES = {"image": 16, "audio": 2}
REFERENCE_PIECES = {"image": 8, "audio": 1}
NOUNS = {"image": "pictures", "audio": "sound"}


@dataclass(frozen=True)
class ShownFile:
    """One file. ``remarks`` say what is left out, to judge and user alike."""

    name: str
    format: str = ""
    text: str = ""
    remarks: tuple[str, ...] = ()
    pieces: tuple[Piece, ...] = ()
    digest: str = ""
    """Of the files behind the text and the pieces, whose own bytes vary between renderings."""
    essence: str | None = None
    """The kind of piece without which nothing of the file is left to judge."""
    has_gaps: bool = False
    unrendered: bool = False
    role: str = "reference"
    """Of a file beside the artifact: also "original", "changes" or "claim"."""

    def remarking(self, *remarks: str) -> ShownFile:
        return replace(self, remarks=(*self.remarks, *remarks))

    def of_kind(self, kind: str) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind == kind]

    @property
    def lacks_essence(self) -> bool:
        return self.essence is not None and not self.of_kind(self.essence)

    def cut(self, limit: int) -> ShownFile:
        """Keep the start and the end, where totals and conclusions are."""
        size = len(self.text)
        if size <= limit:
            return self
        tail = limit // 4
        marker = f"\n[... {size - limit:,} characters left out ...]\n"
        text = self.text[: limit - tail] + marker + self.text[size - tail :]
        remark = f"cut from {size:,} to {limit:,} characters to fit"
        return replace(self, text=text).remarking(remark)

    def thinned(self, kind: str, most: int, why: str = "") -> ShownFile:
        pieces = self.of_kind(kind)
        if len(pieces) <= most:
            return self
        kept = (*spread(pieces, most), *(one for one in self.pieces if one.kind != kind))
        remark = (
            f"cut from {len(pieces)} to {most} {NOUNS[kind]} to fit"
            if most
            else f"judged without its {NOUNS[kind]}: {why or 'there is no room left'}"
        )
        return replace(self, pieces=kept).remarking(remark)


@dataclass(frozen=True)
class Evidence:
    """``artifact`` is one file, or a folder's listing and its files."""

    artifact: tuple[ShownFile, ...]
    references: tuple[ShownFile, ...] = ()

    def fitted(self, halvings: int = 0) -> Evidence:
        artifact = _fit_text(self.artifact, ARTIFACT_CHARACTERS >> halvings)
        # Apart, so that the agent's words move no cut in a reference, which providers cache.
        sources = [one for one in self.references if one.role == "reference"]
        others = [one for one in self.references if one.role != "reference"]
        references = _fit_text(sources, REFERENCE_CHARACTERS >> halvings)
        references += _fit_text(others, REFERENCE_CHARACTERS >> halvings + 1)
        for kind in NOUNS:
            artifact = _fit_pieces(artifact, kind, max(1, ARTIFACT_PIECES[kind] >> halvings))
            references = _fit_pieces(references, kind, REFERENCE_PIECES[kind] >> halvings)
        return Evidence(artifact, references)

    def without(self, kinds: Collection[str], why: str) -> Evidence:
        artifact, references = self.artifact, self.references
        for kind in sorted(kinds):
            artifact = tuple(one.thinned(kind, 0, why) for one in artifact)
            references = tuple(one.thinned(kind, 0, why) for one in references)
        return Evidence(artifact, references)

    @property
    def kinds(self) -> frozenset[str]:
        shown_files = self.artifact + self.references
        return frozenset(piece.kind for one in shown_files for piece in one.pieces)

    @property
    def is_blank(self) -> bool:
        """Whether the artifact is only picture or sound, and the judge would get none of it."""
        return all(one.lacks_essence for one in self.artifact if one.digest)

    @property
    def notes(self) -> list[str]:
        return [f"{one.name}: {remark}" for one in self.artifact for remark in one.remarks] + [
            f"reference {one.name}: {remark}" for one in self.references for remark in one.remarks
        ]


def fair_limit(sizes: Sequence[int], budget: int) -> int:
    """The largest size per file that keeps all within the budget, so short files stay whole."""
    for index, size in enumerate(sorted(sizes)):
        share = budget // (len(sizes) - index)
        if size > share:
            return share
        budget -= size
    return max(sizes, default=0)


def _fit_text(shown_files: Sequence[ShownFile], budget: int) -> tuple[ShownFile, ...]:
    limit = fair_limit([len(one.text) for one in shown_files], budget)
    return tuple(one.cut(limit) for one in shown_files)


def _fit_pieces(shown_files: Sequence[ShownFile], kind: str, budget: int) -> tuple[ShownFile, ...]:
    """An equal share each. What remains goes to the first files that have more."""
    sizes = [len(one.of_kind(kind)) for one in shown_files]
    limit = fair_limit(sizes, budget)
    spare = budget - sum(min(size, limit) for size in sizes)
    lucky = [index for index, size in enumerate(sizes) if size > limit][:spare]
    return tuple(one.thinned(kind, limit + (at in lucky)) for at, one in enumerate(shown_files))
