"""Matching an author's patterns against an agent's text, in a child that cannot hang us."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from itertools import islice
from typing import Any

from pytest_agentbench.artifacts.child_process import (
    ChildError,
    OutOfCpuTime,
    OutOfMemory,
    call_in_shared_child,
)
from pytest_agentbench.artifacts.limits import MB, ChildLimits
from pytest_agentbench.core.errors import BenchError

CPU_SECONDS = 20
MEMORY_MB = 3072
_SHOWN = 5


def run_bounded(job: Callable[..., object], subject: str, **inputs: object) -> Any:
    """What ``job``, a function of this module, returns. Passing a limit fails the check."""
    # JSON carries deeper nesting than pickle does.
    encoded = json.dumps(inputs)
    limits = ChildLimits(MEMORY_MB, max(60, 30 * CPU_SECONDS), CPU_SECONDS)
    try:
        result = call_in_shared_child(
            _run, job, encoded, limits=limits, keep_child=lambda _: len(encoded) < MB
        )
    except OutOfCpuTime:
        limit = f"{CPU_SECONDS} s of processor time"
    except OutOfMemory:
        limit = f"{MEMORY_MB} MB of memory"
    except ChildError as error:
        raise BenchError(f"matching {subject} broke: its process {error}") from None
    else:
        if result is not RecursionError:
            return result
        limit = "nesting"
    raise AssertionError(f"matching {subject} passed the limit of {limit}")


def _run(job: Callable[..., object], inputs: str) -> object:
    try:
        return job(**json.loads(inputs))
    except RecursionError:
        return RecursionError


def first_match(pattern: str, flags: int, texts: list[str]) -> str | None:
    for text in texts:
        if found := re.search(pattern, text, flags):
            return found[0][:200]
    return None


def unmatched(patterns: list[str], lines: list[str]) -> list[str]:
    compiled = [re.compile(pattern) for pattern in patterns]
    return [line for line in lines if not any(one.search(line) for one in compiled)]


def query_rows(path: str, query: str, most: int) -> tuple[str | None, list[str], list[list[Any]]]:
    """Any error, the names of the columns, and the first rows. Bytes come as hexadecimal."""
    import sqlite3

    with closing(sqlite3.connect(path)) as database:
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            database.executescript("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON")
            rows = (cursor := database.execute(query)).fetchmany(most)
        except sqlite3.Error as error:
            return str(error), [], []
    plain = [[one.hex() if isinstance(one, bytes) else one for one in row] for row in rows]
    return None, [column[0] for column in cursor.description], plain


def schema_faults(schema: Any, value: Any) -> list[str]:
    from jsonschema import Draft202012Validator, ValidationError, validators
    from referencing import Registry

    def multiple_of(validator: Any, step: float, number: Any, _: object) -> Any:
        # In binary, 19.99 is no multiple of 0.01.
        if validator.is_type(number, "number"):
            times = Decimal(str(number)) / Decimal(str(step))
            if times != times.to_integral_value():
                yield ValidationError(f"{number} is not a multiple of {step}")

    draft = validators.validator_for(schema, Draft202012Validator)
    kind = validators.extend(draft, {"multipleOf": multiple_of})  # type: ignore[no-untyped-call]
    # An empty registry, as the default one fetches what a $ref names.
    errors = kind(schema, registry=Registry()).iter_errors(value)
    return [f"{error.json_path}: {_short(error.message)}" for error in islice(errors, _SHOWN)]


def _short(message: str) -> str:
    return message if len(message) < 240 else f"{message[:100]} ... {message[-120:]}"
