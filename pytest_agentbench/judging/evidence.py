"""What the judge is shown of an artifact and its references."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_agentbench.artifacts.library import Library
from pytest_agentbench.artifacts.reader import Document, ReaderError, Unreadable, Unsupported
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.results.files import TrialFiles
from pytest_agentbench.tasks.model import Reference

ARTIFACT_CHARACTERS = 120_000
REFERENCE_CHARACTERS = 120_000
MOST_REFERENCE_FILES = 100
_MOST_GAPS = 10
_CLUTTER = frozenset({".git", ".DS_Store", "__MACOSX", "__pycache__", "node_modules"})


@dataclass(frozen=True)
class Exhibit:
    """One file as text. ``remarks`` say what the text leaves out, to judge and user alike."""

    name: str
    format: str = ""
    text: str = ""
    remarks: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, document: Document) -> Exhibit:
        remarks = [f"it is not valid in its format: {document.defect}"] if document.defect else []
        remarks += [f"the reader could not work out: {gap}" for gap in document.gaps[:_MOST_GAPS]]
        return cls(name, document.format, document.outline, tuple(remarks))

    def cut(self, limit: int) -> Exhibit:
        """Keep the start and the end, where totals and conclusions are."""
        size = len(self.text)
        if size <= limit:
            return self
        tail = limit // 4
        marker = f"\n[... {size - limit:,} characters left out ...]\n"
        return replace(
            self,
            text=self.text[: limit - tail] + marker + self.text[size - tail :],
            remarks=(*self.remarks, f"cut from {size:,} to {limit:,} characters to fit"),
        )


@dataclass(frozen=True)
class Evidence:
    artifact: Exhibit
    references: tuple[Exhibit, ...] = ()

    def fitted(self, halvings: int = 0) -> Evidence:
        sizes = [len(reference.text) for reference in self.references]
        limit = fair_limit(sizes, REFERENCE_CHARACTERS >> halvings)
        return Evidence(
            self.artifact.cut(ARTIFACT_CHARACTERS >> halvings),
            tuple(reference.cut(limit) for reference in self.references),
        )

    @property
    def notes(self) -> list[str]:
        return [f"{self.artifact.name}: {remark}" for remark in self.artifact.remarks] + [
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


def read_references(
    references: Sequence[Reference], files: TrialFiles, library: Library
) -> tuple[Exhibit, ...]:
    """Raises when our side loses a file that the rubric names: its absence could cost points."""
    exhibits = []
    for reference in references:
        path = files.find(reference.path)
        if path is None and files.is_agents(reference.path):
            exhibits.append(Exhibit(reference.name, remarks=("not shown: it does not exist",)))
        elif path is None:
            raise TaskError(f"reference {reference.path} is not in the task. Add or unlist it.")
        elif path.is_dir():
            exhibits += _read_folder(reference.name, path, library)
        else:
            try:
                exhibits.append(Exhibit.of(reference.name, library.read(path)))
            except (Unreadable, Unsupported) as error:
                exhibits.append(Exhibit(reference.name, remarks=(f"not shown: {error}",)))
            except ReaderError as error:
                raise ReaderError(f"reference {reference.path}: {error}") from None
    return tuple(exhibits)


def _read_folder(name: str, folder: Path, library: Library) -> Iterator[Exhibit]:
    paths = sorted(_files_in(folder), key=lambda path: (len(path.parts), path))
    for path in paths[:MOST_REFERENCE_FILES]:
        label = f"{name}/{path.relative_to(folder).as_posix()}"
        try:
            yield Exhibit.of(label, library.read(path))
        except (Unreadable, Unsupported, ReaderError) as error:
            yield Exhibit(label, remarks=(f"not shown: {error}",))
    if len(paths) > MOST_REFERENCE_FILES:
        remark = f"only {MOST_REFERENCE_FILES} of its {len(paths)} files are shown"
        yield Exhibit(name, remarks=(remark,))


def _files_in(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name in _CLUTTER:
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _files_in(path)
