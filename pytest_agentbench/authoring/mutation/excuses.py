"""solution/survivors.yaml: the spoiled copies that only a judge can tell, each with the reason."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pytest_agentbench.authoring.mutation.changes import HARMLESS, KINDS
from pytest_agentbench.authoring.mutation.mutants import Mutant
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.schema import mapping_of, validate
from pytest_agentbench.results.files import task_path
from pytest_agentbench.tasks.model import Task
from pytest_agentbench.tasks.reading import find, read_yaml

FILE = "solution/survivors.yaml"
_TEXT = {"type": "string", "pattern": r"\S", "description": "more than white space"}
_CHANGES = {"type": "array", "items": {"enum": [one for one in KINDS if one not in HARMLESS]}}
_ENTRY = mapping_of(
    "file", "changes", "reason", file=_TEXT, changes=_CHANGES, reason=_TEXT, about=_TEXT
)


@dataclass(frozen=True)
class Excuse:
    """``about`` narrows it to the copies whose description holds that text."""

    file: str
    changes: Sequence[str]
    reason: str
    about: str = ""

    def covers(self, mutant: Mutant) -> bool:
        file = task_path(self.file)
        is_its_file = mutant.file == file or fnmatchcase(mutant.file, file)
        return is_its_file and mutant.kind in self.changes and self.about in mutant.description


def read_excuses(task: Task) -> list[Excuse]:
    file = find(task.path, FILE, FILE.replace(".yaml", ".yml"))
    entries = (read_yaml(file) if file else None) or []
    found = validate(entries, {"type": "array", "items": _ENTRY})
    if problems := [*found.errors, *found.unknown_keys]:
        raise TaskError(f"{FILE}: {' '.join(problems)}")
    return [Excuse(**one) for one in entries]
