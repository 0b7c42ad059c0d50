"""The files of the tasks that are measured."""

from __future__ import annotations

import json

from .project import PROGRAMS, Files

ANSWER = "run_outputs/answer.md"
# No two answers are alike, or the judge's cache would stand in for the judge.
SOLVE = (
    '{ echo "Total: 42"; cat /proc/sys/kernel/random/uuid; '
    'for n in {1..60}; do echo "Region $n is within its budget for the quarter."; done; '
    "} >/outputs/answer.md"
)
CLIENT: Files = {"workspace_seed/client.py": (PROGRAMS / "client.py").read_text()}


def check(kind: str, file: str = ANSWER, **arguments: object) -> str:
    pairs = "".join(f"      {key}: {json.dumps(value)}\n" for key, value in arguments.items())
    return f"  - type: {kind}\n    args:\n      file: {file}\n{pairs}"


def trivial(before: str = ":") -> Files:
    """One line to write and one check. The solution runs `before` first."""
    return {
        "instruction.md": "Write 42 to /outputs/answer.md.\n",
        "evaluator/checks.yaml": "checks:\n" + check("contain", keywords=[42]),
        "solution/solve.sh": f"set -e\n{before}\necho 42 >/outputs/answer.md\n",
    }


def realistic(name: str, more_checks: str = "") -> Files:
    """Eight checks, five criteria and a seed, at about the sizes of the bundled tasks'."""
    checks = [
        check("file_exist"),
        check("file_format_valid"),
        check("contain", keywords=["Total", 42]),
        check("not_contain", keywords=["TODO", name]),
        check("regex", pattern=r"^Region \d+"),
        check("number_near", value=42, tolerance=0.5),
    ]
    criteria = [
        {
            "id": f"criterion_{n}",
            "description": f"Section {n} of the note for {name} agrees with the regions' exports.",
            "weight": n,
            "levels": {str(level): f"{level} of its four figures are right." for level in range(5)},
        }
        for n in range(1, 6)
    ]
    artifact = {
        "id": "note",
        "output_file": ANSWER,
        "criteria_file": "evaluator/criteria/note.json",
    }
    rows = "".join(f"{name}-{n},{n * 37 % 1000}\n" for n in range(50))
    return {
        "instruction.md": f"# {name}\n\n" + "Add up the exports, and write a note on them. " * 20,
        "task.yaml": (
            f"task_name: {name}\ndomain: business\ntags: [report, totals]\n"
            "agent:\n  timeout_sec: 900\nenvironment:\n  allow_internet: false\n"
        ),
        "task_type_feature.json": json.dumps({"text_generation": 1, "read_excel": 1}),
        "evaluator/checks.yaml": "checks:\n" + "".join(checks) + more_checks,
        "evaluator/checks.py": (
            f'"""Checks of {name}."""\n\n\n'
            "def check_leads_with_the_total(trial):\n"
            f'    assert trial.text("{ANSWER}").startswith("Total")\n\n\n'
            "def check_is_short(trial):\n"
            f'    assert 0 < len(trial.text("{ANSWER}").split()) <= 1000\n'
        ),
        "evaluator/llm_judge_artifacts.json": json.dumps({"artifacts": [artifact]}, indent=2),
        "evaluator/criteria/note.json": json.dumps({"criteria": criteria}, indent=2),
        "solution/solve.sh": SOLVE,
        **{f"workspace_seed/exports/region_{n}.csv": f"order,amount\n{rows}" for n in range(5)},
    }
