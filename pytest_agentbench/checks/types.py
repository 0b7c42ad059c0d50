"""What a check type is, and the pieces of schema that check types share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.schema import mapping_of

if TYPE_CHECKING:
    from pytest_agentbench.checks.trial import Trial

Args = Mapping[str, Any]

PATH = {"type": "string", "minLength": 1, "format": "task-path"}
"""An argument that names a file. It gets the check's testbed_dir, and may not leave the task."""
TEXT = {"type": "string"}
REGEX = {"type": "string", "minLength": 1, "format": "regex"}
"""An argument that must compile as a Python regular expression."""
FILE_ALIASES = {"path": "file", "output_file": "file"}


class CheckSkipped(Exception):
    """The check does not apply, and is left out of the partial score."""


@dataclass(frozen=True)
class CheckType:
    """``function(trial, args)`` returns nothing to pass, and raises AssertionError to fail.

    ``schema`` is the JSON Schema of the arguments, and ``aliases`` maps other spellings of their
    names to those in the schema. A check's testbed_dir, if it has one, is among its ``args``.

    ``verify(args, task_folder)`` runs at collection on arguments that fit the schema, and raises
    TaskError for what a schema cannot tell.
    """

    schema: Mapping[str, Any]
    function: Callable[[Trial, Args], object]
    aliases: Mapping[str, str] = field(default_factory=dict)
    verify: Callable[[Args, Path], object] | None = None


def arguments(*required: str, **properties: object) -> dict[str, Any]:
    """The schema of a mapping whose unknown keys are warned of."""
    return mapping_of(*required, **properties)


def list_of(item: Mapping[str, Any], *, at_least: int = 0) -> dict[str, Any]:
    return {"type": "array", "items": item, "minItems": at_least}


def expect(holds: object, detail: str) -> None:
    """Like assert, but also under python -O."""
    if not holds:
        raise AssertionError(detail)
