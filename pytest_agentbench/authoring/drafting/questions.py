"""The two questions, and how their answers become a task's files."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from pytest_agentbench.core.schema import record_of
from pytest_agentbench.tasks.validation import schema

CHECKS = "evaluator/checks.yaml"
FLAGS = "task_type_feature.json"
ARTIFACTS = "evaluator/llm_judge_artifacts.json"

_TEXT = {"type": "string"}
_CHECK_TYPES = {
    "file_exist": '{"file"}',
    "file_not_exist": '{"file"}',
    "file_format_valid": '{"file"}',
    "contain": '{"file", "keywords": [...]}: all are in its text, in any case',
    "not_contain": '{"file", "keywords": [...]}',
    "number_near": '{"file", "value", "tolerance"}: anywhere in it',
    "labelled_value": '{"file", "values": [{"label", "value"}]}: each stands with its label',
    "legible": '{"file"}: its text is not tiny, white or hidden',
    "media_content": '{"file"}: a picture or a recording is not blank or silent',
    "regex": '{"file", "pattern"}',
    "table_match": '{"file", "rows": [{header: value}]}: in any order',
    "excel_cell_value": '{"file", "matches": [{"sheet", "row", "col", "value"}]}',
    "excel_sheet_exists": '{"file", "required_sheets": [...]}',
    "page_count": '{"file", "min", "max"}: for PDF and slides',
    "files_unchanged": '{"matches": [{"file", "reference_file": "workspace_seed/..."}]}',
}
_PATHS = "Write /outputs/a as run_outputs/a, and /workspace/a as run_workspace/a."

PLAN = f"""\
You are preparing to grade AI agents on the task in the instruction. They start with the files of \
workspace_seed in /workspace. {_PATHS}

checks: about six, each testing one requirement. Test the right answer where the files let you \
work it out, not only that a file exists. Every valid solution must pass them all, so ask for no \
name, wording or layout that the user did not; doing nothing must not pass. args_json holds:
{chr(10).join(f"- {name} {args}" for name, args in _CHECK_TYPES.items())}
artifacts: the deliverable files whose quality a judge should rate.
capabilities: those that the task needs. domain: that of its subject, not of its file formats."""

MISSED = """\
Your checks were tried on copies of a right solution, each changed in one way. These changes were \
graded wrongly. Give all the checks again, mended where that is fair to every valid solution."""

RUBRIC = """\
Write the rubric by which a judge will rate one deliverable of this task, before any exists. Give \
3 to 8 criteria, each about one thing that can be seen in the file, with a weight above 0 and a \
concrete anchor for each level from 0 (worst) to 4 (best). Cover what the checks cannot, and \
require nothing that the user did not ask for. Dimensions are such as requirement completeness, \
factual correctness, functional correctness, content relevance and presentation readability."""


def _list_of(item: object) -> dict[str, object]:
    return {"type": "array", "items": item}


def plan_schema() -> dict[str, Any]:
    flags = [name for name, rule in schema("features")["properties"].items() if rule]
    kind = {**_TEXT, "enum": list(_CHECK_TYPES)}
    return record_of(
        checks=_list_of(record_of(id=_TEXT, description=_TEXT, type=kind, args_json=_TEXT)),
        artifacts=_list_of(_TEXT),
        capabilities=_list_of({**_TEXT, "enum": flags}),
        domain={**_TEXT, **schema("task")["properties"]["domain"]},
    )


def rubric_schema() -> dict[str, Any]:
    criterion = record_of(
        id=_TEXT,
        dimension=_TEXT,
        description=_TEXT,
        weight={"type": "number"},
        levels=record_of(**dict.fromkeys("01234", _TEXT)),
    )
    return record_of(criteria=_list_of(criterion))


def checks_file(plan: Mapping[str, Any]) -> str:
    checks = []
    for check in plan["checks"]:
        try:
            args = json.loads(check["args_json"])
        except ValueError:
            raise ValueError(f"args_json of {check['id']} is not JSON.") from None
        checks.append({**{key: check[key] for key in ("id", "description", "type")}, "args": args})
    text = yaml.safe_dump({"checks": checks}, allow_unicode=True, sort_keys=False, width=10_000)
    return f"# Model-written: see provenance.json.\n{text}"


def rubric_files(rubrics: Mapping[str, object]) -> dict[str, str]:
    """From each artifact's path and rubric."""
    files, artifacts = {}, []
    for number, (output, rubric) in enumerate(rubrics.items(), 1):
        stem = re.sub(r"\W+", "_", output.rpartition("/")[2])[:40]
        path = f"evaluator/criteria/{number}_{stem}.json"
        artifacts.append({"id": f"{number}_{stem}", "output_file": output, "criteria_file": path})
        files[path] = as_json(rubric)
    return {**files, ARTIFACTS: as_json({"artifacts": artifacts})} if files else {}


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
