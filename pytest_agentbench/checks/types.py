"""What a check type is, and the pieces of schema that check types share."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_agentbench.checks.trial import Trial

Args = Mapping[str, Any]

PATH = {"type": "string", "minLength": 1, "format": "task-path"}
"""An argument that names a file. It gets the check's testbed_dir, and may not leave the task."""
TEXT = {"type": "string"}
FILE_ALIASES = {"path": "file", "output_file": "file"}


class CheckSkipped(Exception):
    """The check does not apply, and is left out of the partial score."""


@dataclass(frozen=True)
class CheckType:
    """``function(trial, args)`` returns nothing to pass, and raises AssertionError to fail.

    ``schema`` is the JSON Schema of the arguments, and ``aliases`` maps other spellings of their
    names to those in the schema. A check's testbed_dir, if it has one, is among its ``args``.
    """

    schema: Mapping[str, Any]
    function: Callable[[Trial, Args], object]
    aliases: Mapping[str, str] = field(default_factory=dict)


def arguments(*required: str, **properties: object) -> dict[str, Any]:
    """The schema of a mapping whose unknown keys are warned of."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def expect(holds: object, detail: str) -> None:
    """Like assert, but also under python -O."""
    if not holds:
        raise AssertionError(detail)
