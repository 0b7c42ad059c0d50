"""Reading evaluator/checks.yaml. Each check type validates its own arguments later."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.tasks.model import Check
from pytest_agentbench.tasks.reading import parse_yaml, read_text
from pytest_agentbench.tasks.validation import require_valid, schema, without_blanks

_TEXT_KEYS = frozenset(
    {"id", "type", "function", "description", "testbed_dir", "doc_type", "username", "root"}
    | {"file", "path", "input_file", "output_file", "result_file", "expected_file", "log_file"}
    | {"reference_file", "required_files", "required_dirs", "forbidden_paths", "expected_files"}
    | {"keywords", "text", "run_text", "allowed_patterns", "ignore_patterns", "formula"}
    | {"sheet", "required_sheets", "forbidden_sheets", "number_format", "font_name", "style_name"}
    | {"color_rgb", "font_color_rgb", "fill_color_rgb"}
)
_FLAT_LINE = re.compile(r"(- id|\w+):\s*([^\s|>#&].*)")


def read_checks(path: Path, warnings: list[str]) -> tuple[Check, ...]:
    data = parse_yaml(_as_valid_yaml(read_text(path)), path, text_keys=_TEXT_KEYS)
    if data is None or isinstance(data, list):
        data = {"checks": data}
    if isinstance(data, dict) and isinstance(data.get("checks", ""), list | None):
        data["checks"] = [without_blanks(entry) for entry in data["checks"] or []]
    warnings += require_valid(data, "checks", path)
    entries = data["checks"]
    places = [f"{path}: checks[{index}]" for index in range(len(entries))]
    types = list(map(_type, entries, places))
    ids = numbered([entry.get("id") or kind for entry, kind in zip(entries, types, strict=True)])
    return tuple(
        Check(
            id=name,
            type=kind,
            args=_args(entry, place),
            description=entry.get("description", ""),
            testbed_dir=entry.get("testbed_dir", ""),
        )
        for entry, place, kind, name in zip(entries, places, types, ids, strict=True)
    )


def _as_valid_yaml(text: str) -> str:
    """Make YAML of a file in the published form, where each line is a whole `key: value`.

    The published runner reads such files line by line, so their indentation may be anything,
    and a description runs to the end of its line. Any other file is left as it is.
    """
    lines = []
    started = False
    for line in map(str.strip, text.split("\n")):
        if not line or line.startswith("#") or line == "checks:":
            lines.append(line)
            continue
        entry = _FLAT_LINE.fullmatch(line)
        if not entry or not (started := started or entry[1] == "- id"):
            return text
        key, value = entry.groups()
        if key == "description" and value[0] not in "'\"":
            value = json.dumps(value, ensure_ascii=False)
        lines.append(f"{'' if key == '- id' else '  '}{key}: {value}")
    return "\n".join(lines)


def numbered(names: Sequence[str]) -> list[str]:
    """Make names unique: a repeat becomes name_2, name_3, and the first keeps its name."""
    taken = set(names)
    counts: dict[str, int] = {}
    unique = []
    for name in names:
        candidate = name
        while name in counts and candidate in taken:
            counts[name] += 1
            candidate = f"{name}_{counts[name]}"
        counts.setdefault(name, 1)
        taken.add(candidate)
        unique.append(candidate)
    return unique


def _type(entry: dict[str, Any], place: str) -> str:
    given = {
        entry[key].strip().removeprefix("evaluate_") for key in {"type", "function"} & {*entry}
    }
    if not given:
        keys = ", ".join(entry) or "none"
        raise TaskError(f"{place}.type is missing (its keys: {keys}). Add it, as `type: contain`.")
    if len(given) > 1:
        raise TaskError(f"{place} has a type and a function that differ. Keep one.")
    return str(given.pop())


def _args(entry: dict[str, Any], place: str) -> dict[str, Any]:
    own_keys = schema("checks")["properties"]["checks"]["items"]["properties"]
    args = dict(entry.get("args", {}))
    for key, value in entry.items():
        if key not in own_keys and args.setdefault(key, value) != value:
            raise TaskError(f"{place}.{key} differs from args.{key}. Keep one.")
    return args
