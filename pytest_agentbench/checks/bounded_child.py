"""The script that bounded.py runs. It imports nothing of ours, so that it starts quickly."""

from __future__ import annotations

import json
import re
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

_SHOWN = 5


def first_match(pattern: str, flags: int, texts: list[str]) -> str | None:
    for text in texts:
        if found := re.search(pattern, text, flags):
            return found[0][:200]
    return None


def unmatched(patterns: list[str], lines: list[str]) -> list[str]:
    compiled = [re.compile(pattern) for pattern in patterns]
    return [line for line in lines if not any(one.search(line) for one in compiled)]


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


def main(job: str, seconds: str, memory_mb: str) -> None:
    jobs: tuple[Callable[..., object], ...] = (first_match, unmatched, schema_faults)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, float(seconds))
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (int(memory_mb) << 20,) * 2)
    function = next(one for one in jobs if one.__name__ == job)
    try:
        reply = {"result": function(**json.load(sys.stdin))}
    except MemoryError:
        reply = {"limit": f"{memory_mb} MB of memory"}
    except RecursionError:
        reply = {"limit": "nesting"}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
