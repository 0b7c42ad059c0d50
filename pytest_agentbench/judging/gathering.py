"""Reading and rendering the files of one trial into what the judge is shown."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_agentbench.artifacts.document_cache import DocumentCache
from pytest_agentbench.artifacts.originals import WRITTEN_AS_TEXT, original_of, unified_diff
from pytest_agentbench.artifacts.reader import Document, ReaderError, Unreadable, Unsupported
from pytest_agentbench.artifacts.rendering.fonts import font_notes
from pytest_agentbench.artifacts.rendering.pieces import RenderError, holds_pictures
from pytest_agentbench.artifacts.rendering.render import IMAGES, SOUNDS, VIDEOS, can_render
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.core.errors import BenchError, TaskError
from pytest_agentbench.judging.evidence import ARTIFACT_PIECES, REFERENCE_PIECES, ShownFile
from pytest_agentbench.judging.renderings import Renderings
from pytest_agentbench.results.files import ANSWER, RUN_ROOTS, TrialFiles, task_path
from pytest_agentbench.tasks.layout import find_seed
from pytest_agentbench.tasks.leftovers import is_leftover
from pytest_agentbench.tasks.model import Reference
from pytest_agentbench.tasks.reading import find

GOLD_ANSWER = "evaluator/gold_answer_reference.json"
MOST_FOLDER_FILES = 100
_MOST_GAPS = 10
_LONGEST_CLAIM = 8000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_CLUTTER = frozenset({".git", ".DS_Store", "__MACOSX", "__pycache__", "node_modules"})
# SIGHUP, SIGINT and SIGTERM. A child has a session of its own, but one that is just being started
# still gets what is sent to our process group.
_INTERRUPTED = re.compile(r"the (renderer|reading process) ended with status -(1|2|15)\b")


class Interrupted(BenchError):
    """What stops a run stopped a reader or a renderer, so the evidence is not to be judged."""


class EvidenceCollector:
    def __init__(self, files: TrialFiles, library: DocumentCache, renderings: Renderings) -> None:
        self._files = files
        self._library = library
        self._renderings = renderings
        self._added = {unicodedata.normalize("NFC", task_path(path)) for path in files.added}
        self._renders_left = 0

    def artifact(self, name: str, path: Path) -> tuple[ShownFile, ...]:
        """Nothing for an empty folder. Raises Unreadable, Unsupported, ReaderError, Interrupted."""
        self._renders_left = sum(ARTIFACT_PIECES.values())
        if not path.is_dir():
            return (self._shown_file(name, path, name),)
        if not (members := self._members(name, path)):
            return ()
        shown_files, errors = self._folder(name.rstrip("/"), name, path, members, looks=True)
        if not any(one.digest for one in shown_files):
            # A file that we cannot read may be the one that matters, so 0 is the last resort.
            order = (ReaderError, Unsupported, Unreadable)
            worst = next(error for kind in order for error in errors if isinstance(error, kind))
            raise type(worst)(f"no file in the folder could be read; of one, {worst}")
        return (ShownFile(name, "folder", "\n".join(members)), *shown_files)

    def references(self, references: Sequence[Reference]) -> tuple[ShownFile, ...]:
        """Raises when our side loses a file that the rubric names: that could cost points."""
        self._renders_left = sum(REFERENCE_PIECES.values())
        return tuple(one for each in self._with_gold(references) for one in self._reference(each))

    def earlier_state(self, name: str, path: Path, shown: ShownFile) -> tuple[ShownFile, ...]:
        """If the file is an edit of one in the seed: its diff, or the original to look at."""
        root, _, place = task_path(name).partition("/")
        seed = find_seed(self._files.task_dir) if root in ("run_outputs", "run_workspace") else None
        if not path.is_file() or not (old := original_of(path, place, seed, self._library)):
            return ()
        where = old.relative_to(self._files.task_dir).as_posix()
        if _digest(old) == _digest(path):
            return (ShownFile(where, text="It is this file, unchanged.", role="changes"),)
        if shown.format in WRITTEN_AS_TEXT:
            diff = unified_diff(decode(old.read_bytes()), decode(path.read_bytes()), (where, name))
            return (ShownFile(where, "diff", diff, role="changes"),)
        self._renders_left = 1
        with suppress(Unreadable, Unsupported):
            return (replace(self._shown_file(where, old, where), role="original", essence=None),)
        return ()

    def claim(self, name: str) -> tuple[ShownFile, ...]:
        """The agent's last words, unless they are what is judged."""
        path = None if name.startswith("run_logs/") else self._files.find(f"run_{ANSWER}")
        if not path or not path.is_file():
            return ()
        with path.open("rb") as file:
            text = file.read(_LONGEST_CLAIM).decode(errors="replace").strip()
        return (ShownFile("the agent's final answer", text=text, role="claim"),) if text else ()

    def _with_gold(self, references: Sequence[Reference]) -> Sequence[Reference]:
        if not (gold := find(self._files.task_dir, GOLD_ANSWER)):
            return references
        path = gold.relative_to(self._files.task_dir).as_posix()
        if any(f"{path}/".startswith(f"{task_path(one.path)}/") for one in references):
            return references
        return (Reference(path, gold.name), *references)

    def _reference(self, reference: Reference) -> list[ShownFile]:
        name, where = reference.name, reference.path
        path = None if self._is_distractor(where) else self._files.find(where)
        if path is None and self._files.is_agents(where):
            return [ShownFile(name, remarks=("not shown: it does not exist",))]
        if path is None:
            raise TaskError(f"reference {where} is not in the task. Add or unlist it.")
        if path.is_dir():
            return self._folder(name, where, path, self._members(where, path), looks=False)[0]
        try:
            is_data = path.suffix.lower() in _WORKBOOKS and not holds_pictures(path)
            return [self._shown_file(name, path, where, looks=not is_data)]
        except (Unreadable, Unsupported) as error:
            return [ShownFile(name, remarks=(f"not shown: {error}",))]
        except ReaderError as error:
            raise ReaderError(f"reference {where}: {error}") from None

    def _is_distractor(self, where: str) -> bool:
        return unicodedata.normalize("NFC", task_path(where)) in self._added

    def _members(self, where: str, folder: Path) -> list[str]:
        """Shallowest first."""
        paths = list(_files_in(folder))
        if self._files.is_agents(where):
            home = self._files.trial_dir.resolve()
            paths = [one for one in paths if Path(os.path.realpath(one)).is_relative_to(home)]
        else:  # An editor's files are no part of a task's version, so they must move no score.
            paths = [
                one for one in paths if not any(map(is_leftover, one.relative_to(folder).parts))
            ]
        names = [path.relative_to(folder).as_posix() for path in paths]
        kept = [name for name in names if not self._is_distractor(f"{where}/{name}")]
        return sorted(kept, key=lambda name: (name.count("/"), name))

    def _folder(
        self, name: str, where: str, folder: Path, members: Sequence[str], *, looks: bool
    ) -> tuple[list[ShownFile], list[BenchError]]:
        shown_files: list[ShownFile] = []
        errors: list[BenchError] = []
        for member in members[:MOST_FOLDER_FILES]:
            label = f"{name}/{member}"
            try:
                shown_files.append(self._shown_file(label, folder / member, where, looks=looks))
            except (Unreadable, Unsupported, ReaderError) as error:
                errors.append(error)
                ours = isinstance(error, ReaderError)
                shown_files.append(
                    ShownFile(label, remarks=(f"not shown: {error}",), has_gaps=ours)
                )
        if len(members) > MOST_FOLDER_FILES:
            remark = f"only {MOST_FOLDER_FILES} of its {len(members)} files are shown"
            shown_files.append(ShownFile(name, remarks=(remark,)))
        return shown_files, errors

    def _shown_file(self, name: str, path: Path, where: str, *, looks: bool = True) -> ShownFile:
        """Without ``looks``, a file is rendered only if it has nothing else to show."""
        try:
            document = self._library.read(path)
        except ReaderError as error:
            _raise_if_interrupted(name, error)
            raise
        remarks = [f"it is not valid in its format: {document.defect}"] if document.defect else []
        remarks += [f"the reader could not work out: {gap}" for gap in document.gaps[:_MOST_GAPS]]
        shown_file = ShownFile(
            name,
            document.format,
            document.outline,
            tuple(remarks),
            digest=_digest(path),
            essence=_essence(path, document),
            has_gaps=bool(document.gaps),
        )
        if (looks or shown_file.essence) and can_render(document.format):
            return self._rendered(shown_file, path, where)
        return shown_file

    def _rendered(self, shown_file: ShownFile, path: Path, where: str) -> ShownFile:
        if not self._renders_left:
            return shown_file.remarking("not rendered: there is no room left")
        self._renders_left -= 1
        top = task_path(where).partition("/")[0]
        root = self._files.trial_dir / RUN_ROOTS[top] if top in RUN_ROOTS else path.parent
        try:
            rendering = self._renderings.get(path, shown_file.format, shown_file.digest, root)
        except RenderError as error:
            _raise_if_interrupted(shown_file.name, error)
            return replace(shown_file, unrendered=True).remarking(f"not rendered: {error}")
        digests = [shown_file.digest, *(f"{one}:{_digest(root / one)}" for one in rendering.loaded)]
        shown_file = replace(shown_file, pieces=rendering.pieces, digest=" ".join(digests))
        if shown_file.format in VIDEOS and shown_file.lacks_essence:
            shown_file = replace(shown_file, essence="audio")
        return shown_file.remarking(*rendering.notes, *font_notes(self._library.read(path)))


def _raise_if_interrupted(name: str, error: BenchError) -> None:
    if _INTERRUPTED.match(str(error)):
        raise Interrupted(f"the work on {name} was interrupted: {error}") from None


def _essence(path: Path, document: Document) -> str | None:
    if document.format in SOUNDS:
        return "audio"
    if document.format in IMAGES | VIDEOS:
        return "image"
    if document.text.strip():
        return None
    is_scan = document.format in ("docx", "pptx") and holds_pictures(path)
    return "image" if is_scan or document.format == "pdf" else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _CLUTTER]
        yield from (Path(parent, name) for name in names if name not in _CLUTTER)
