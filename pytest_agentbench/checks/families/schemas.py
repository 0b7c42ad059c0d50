"""The check that JSON fits a JSON Schema."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pytest_agentbench.checks.bounded import run_bounded, schema_faults
from pytest_agentbench.checks.task_inputs import require_one, task_json
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import FILE_ALIASES, PATH, Args, CheckType, arguments, expect
from pytest_agentbench.core.errors import TaskError


def json_schema(trial: Trial, args: Args) -> None:
    file, schema = args["file"], _schema(args, trial.files.task_dir)
    faults = run_bounded(schema_faults, file, schema=schema, value=trial.json(file))
    expect(not faults, f"expected {file} to fit the schema, but found {'; '.join(faults)}")


def _schema(args: Args, task: Path) -> Any:
    return args["schema"] if "schema" in args else task_json(task, args["schema_file"])


def _verify(args: Args, task: Path) -> None:
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    require_one(args, "schema", "schema_file")
    schema = _schema(args, task)
    if not isinstance(schema, dict) or not schema:
        raise TaskError("the schema must be a mapping that is not empty.")
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise TaskError(f"the schema is not valid at {error.json_path}: {error.message}.") from None
    root = Resource.from_contents(schema, DRAFT202012)
    _verify_references(root, Registry().resolver_with_root(root))


def _verify_references(resource: Any, resolver: Any) -> None:
    from referencing.exceptions import Unresolvable

    for key in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and key in resource.contents:
            try:
                resolver.lookup(resource.contents[key])
            except Unresolvable:
                raise TaskError(
                    f"{key} {resource.contents[key]!r} is not inside the schema, and nothing is "
                    "fetched. Put its target under $defs."
                ) from None
    for inner in resource.subresources():
        _verify_references(inner, resolver.in_subresource(inner))


_SCHEMA = arguments("file", file=PATH, schema={"type": "object"}, schema_file=PATH)
TYPES = {"json_schema": CheckType(_SCHEMA, json_schema, FILE_ALIASES, _verify)}
