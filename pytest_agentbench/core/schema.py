"""JSON Schema validation, in words that name the key and the fix."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pytest_agentbench.core.errors import did_you_mean

if TYPE_CHECKING:
    from jsonschema import ValidationError

_TYPE_WORDS = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "a mapping",
    "string": "text",
}


@dataclass
class Findings:
    """Unknown keys are kept apart: a task only warns of them, while the config refuses them."""

    errors: list[str] = field(default_factory=list)
    unknown_keys: list[str] = field(default_factory=list)


def mapping_of(*required: str, **properties: object) -> dict[str, Any]:
    """The schema of a mapping that knows these keys and no other."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def record_of(**properties: object) -> dict[str, Any]:
    """The same with every key required, as structured output wants it."""
    return mapping_of(*properties, **properties)


def validate(value: object, schema: Mapping[str, Any]) -> Findings:
    from jsonschema import Draft202012Validator

    findings = Findings()
    for error in Draft202012Validator(schema).iter_errors(value):
        if error.validator == "additionalProperties":
            findings.unknown_keys += _unknown_keys(error)
        else:
            findings.errors += [text for text in _explain(error) if text not in findings.errors]
    return findings


def _key(path: Iterable[object]) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    return "".join(parts).lstrip(".")


def _unknown_keys(error: ValidationError) -> list[str]:
    assert isinstance(error.schema, Mapping) and isinstance(error.instance, Mapping)
    known = error.schema.get("properties", {})
    return [
        f"unknown key {_key([*error.absolute_path, str(name)])!r}.{did_you_mean(str(name), known)}"
        for name in error.instance
        if name not in known
    ]


def _explain(error: ValidationError) -> list[str]:
    key = _key(error.absolute_path) or "the top level"
    found = json.dumps(error.instance, ensure_ascii=False, default=str, skipkeys=True)[:80]
    rule: Any = error.validator_value
    match error.validator:
        case "required":
            assert isinstance(error.instance, Mapping)
            absent = [name for name in rule if name not in error.instance]
            return [f"{_key([*error.absolute_path, name])} is missing. Add it." for name in absent]
        case "type":
            names = [rule] if isinstance(rule, str) else rule
            return [f"{key} must be {' or '.join(_TYPE_WORDS[n] for n in names)}, not {found}."]
        case "enum":
            choices = [str(choice) for choice in rule]
            hint = did_you_mean(str(error.instance), choices)
            return [f"{key} must be one of {', '.join(choices)}, not {found}.{hint}"]
        case "minimum":
            return [f"{key} must be at least {rule}, not {found}."]
        case "exclusiveMinimum":
            return [f"{key} must be more than {rule}, not {found}."]
        case "maximum":
            return [f"{key} must be at most {rule}, not {found}."]
        case "minItems" | "minLength" | "minProperties" if rule == 1:
            return [f"{key} must not be empty."]
    if isinstance(error.schema, Mapping) and "description" in error.schema:
        return [f"{key} must be {error.schema['description']}, not {found}."]
    return [f"{key}: {error.message[:200]}."]
