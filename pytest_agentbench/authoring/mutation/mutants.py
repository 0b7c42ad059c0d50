"""The changed copies of a solution's deliverables."""

from __future__ import annotations

import filecmp
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from hashlib import file_digest
from itertools import islice
from pathlib import Path
from random import Random

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.originals import original_of
from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.workbook import Workbook
from pytest_agentbench.authoring.mutation.changes import HARMLESS, SHARED, Copy, described
from pytest_agentbench.authoring.mutation.content import Content
from pytest_agentbench.authoring.mutation.figures import figures_in
from pytest_agentbench.authoring.mutation.formats import OPENERS
from pytest_agentbench.authoring.mutation.sources import Sources
from pytest_agentbench.authoring.validation.visible import VisibleContent, files_under
from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.protocols import Progress
from pytest_agentbench.core.seeds import derive
from pytest_agentbench.results.files import ANSWER, TrialFiles
from pytest_agentbench.tasks.leftovers import is_leftover
from pytest_agentbench.tasks.model import Task

_MOST_ALIKE = 2
_MOST_FILES = 12
_LARGEST = 50 << 20


@dataclass(frozen=True)
class Mutant:
    """``file`` is spelled as in checks. No ``content`` means that it is missing.

    ``twins`` had the same name and bytes, as a mail has in each mailbox, and change with it.
    """

    file: str
    kind: str
    description: str
    content: bytes | None
    twins: tuple[str, ...] = ()

    @property
    def is_harmless(self) -> bool:
        return self.kind in HARMLESS


@dataclass(frozen=True)
class Attempts:
    """The folders of the trials: doing nothing, the solution, and each wrong one by its name."""

    idle: Path
    solved: Path
    wrong: Mapping[str, Path]


class Mutants:
    def __init__(
        self,
        task: Task,
        attempts: Attempts,
        documents: DocumentCache,
        seed: int,
        note: Progress,
    ) -> None:
        opened = partial(TrialFiles.saved, task.path, added=())
        self.solved, self._idle = opened(attempts.solved), opened(attempts.idle)
        self._task, self._wrong = task, {name: opened(one) for name, one in attempts.wrong.items()}
        self._documents, self._seed, self._note = documents, seed, note
        self._visible = VisibleContent(task, documents)
        self._sources = Sources(self._visible)
        self._twins: dict[str, list[str]] = defaultdict(list)

    def __iter__(self) -> Iterator[Mutant]:
        files = self._deliverables()
        for name, path in files.items():
            seen = {path.read_bytes()}
            for one in (*self._replaced(name, path, len(files) > 1), *self._edited(name, path)):
                if one.content not in seen:
                    seen.add(one.content or b"")
                    yield replace(one, twins=tuple(self._twins[name]))

    def _made(self) -> Iterator[tuple[str, Path]]:
        """The files that the solution made or edited."""
        for root in ("run_outputs", "run_workspace"):
            for path in files_under(folder := self.solved.find(root)):
                place = path.relative_to(folder or "")
                old = self._idle.find(name := f"{root}/{place.as_posix()}")
                is_kept = old and old.is_file() and filecmp.cmp(old, path, shallow=False)
                if not is_kept and not any(is_leftover(at) or at[0] == "." for at in place.parts):
                    yield name, path

    def _deliverables(self) -> dict[str, Path]:
        """Of many files of a kind in one folder, a few stand for all."""
        task, alike = self._task, defaultdict(list)
        firsts: dict[tuple[str, bytes], str] = {}
        for name, path in self._made():
            with path.open("rb") as file:
                first = firsts.setdefault((path.name, file_digest(file, "sha256").digest()), name)
            if first != name:
                self._twins[first].append(name)
            else:  # Files at the top each have their own name, and so their own purpose.
                alike[*name.split("/")[:2], path.suffix].append((name, path))
        rng = Random(derive(self._seed, "files"))
        chosen = [rng.sample(sorted(one), min(len(one), _MOST_ALIKE)) for one in alike.values()]
        found = dict(sorted(one for group in chosen for one in group))
        graded = f"{task.checks}{task.checks_module.read_bytes() if task.checks_module else ''!r}"
        is_answer_read = ANSWER in graded or "trial.answer" in graded
        if is_answer_read and (answer := self.solved.find(f"run_{ANSWER}")):
            found[f"run_{ANSWER}"] = answer
        if len(found) > _MOST_FILES:
            self._note(f"only {_MOST_FILES} of its {len(found)} kinds of deliverable were changed")
        return dict(
            rng.sample(list(found.items()), _MOST_FILES) if len(found) > _MOST_FILES else found
        )

    def _original(self, name: str, path: Path) -> Path | None:
        return original_of(path, name.partition("/")[2], self._task.seed_dir, self._documents)

    def _replaced(self, name: str, path: Path, has_others: bool) -> Iterator[Mutant]:
        yield Mutant(name, "missing", "it is not there", None)
        if old := self._original(name, path):
            said = f"it is {self._visible.name(old)} as it was given"
            yield Mutant(name, "unedited", said, old.read_bytes())
        # With one deliverable, running the wrong solution has shown as much.
        for script, files in self._wrong.items() if has_others else ():
            theirs = files.find(name)
            if theirs and theirs.is_file() and self._figures(path) - self._figures(theirs):
                said = f"it is the one from solution/wrong/{script}, and the other files are right"
                yield Mutant(name, "from-wrong-solution", said, theirs.read_bytes())

    def _figures(self, path: Path) -> set[str]:
        return figures_in(self._visible.text(path))

    def _edited(self, name: str, path: Path) -> Iterator[Mutant]:
        try:
            document = self._read(path)
            if document.format not in OPENERS or path.stat().st_size > _LARGEST:
                raise BenchError(f"we cannot edit such a {document.format} file")
            yield from self._each_change(name, path, document)
        except Exception as error:  # The libraries that write files refuse odd ones in many ways.
            self._note(f"{name} was not changed in every way: {describe(error)}")

    def _read(self, path: Path) -> Document:
        with path.open("rb") as file:
            is_database = file.read(16) == b"SQLite format 3\0"
        return Document("sqlite", "") if is_database else self._documents.read(path)

    def _each_change(self, name: str, path: Path, document: Document) -> Iterator[Mutant]:
        opened = partial(OPENERS[document.format], path, document)
        old = self._original(name, path)
        earlier = self._read(old) if old else None
        before = _texts(OPENERS[document.format](old, earlier)) if old and earlier else frozenset()
        is_copied = any(filecmp.cmp(one, path, shallow=False) for one in self._visible.files)
        seed = derive(self._seed, posixpath.basename(name))

        def made(kind: str, content: Content, edit: Callable[[], str]) -> Iterator[Mutant]:
            # A file that was only to be moved must keep its very bytes.
            if not (is_copied and kind in HARMLESS) and (description := edit()):
                yield Mutant(name, kind, description, content.save())

        for kind, (ways, most) in SHARED.items():
            for number in range(most):
                copy = Copy(opened(), self._sources, before, seed)
                if not (edit := next(islice(ways(copy), number, None), None)):
                    break
                yield from made(kind, copy.content, edit)
        for kind, description in opened().own:
            if self._applies(kind, earlier):
                content = opened()
                yield from made(
                    kind, content, described(content.own[kind, description], description)
                )

    def _applies(self, kind: str, earlier: Document | None) -> bool:
        if kind == "formulas-frozen":
            sheets = earlier.sheets if isinstance(earlier, Workbook) else ()
            had_some = any(cell.formula for one in sheets for cell in one.cells.values())
            return had_some or self._sources.ask_for_formulas
        return kind != "number-format" or not (earlier or self._sources.fix_the_format)


def _texts(content: Content) -> frozenset[str]:
    rows = (row.value for table in content.tables for row in table.rows)
    return frozenset([*(one.value for one in content.texts()), *rows])
