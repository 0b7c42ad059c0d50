import pytest

from pytest_agentbench.tasks.model import Reference

MANIFEST = "evaluator/llm_judge_artifacts.json"
REFERENCES = "evaluator/llm_judge_references.json"
SHARED = "evaluator/llm_judge_criteria.json"
FILE = "evaluator/criteria/报告.md.json"
REPORT = "run_outputs/report.md"
LEVELS = {str(level): f"Level {level}" for level in range(5)}
CRITERIA = [
    {"id": "a", "description": "A", "weight": 0.5, "evidence_required": True, "levels": LEVELS},
    {"id": "a", "description": "B", "weight": 2, "evidence_required": False, "dimension": "style"},
    {"id": 3, "description": "C", "weight": 0, "evidence_required": "The totals"},
]


def inline(criteria=CRITERIA, **more):
    return {MANIFEST: [{"output_file": REPORT, "criteria": criteria, **more}]}


def test_the_published_form(load):
    artifact = {"id": "r", "output_file": REPORT, "artifact_type": "md", "criteria_file": FILE}
    task = load(
        {
            MANIFEST: {"reference_file": REFERENCES, "artifacts": [artifact]},
            REFERENCES: {"references": [{"path": "web_reference/a.md", "as": "source.md"}]},
            FILE: {"criteria": CRITERIA},
            "web_reference/a.md": "",
        }
    )
    (rubric,) = task.rubrics
    assert (rubric.id, rubric.output_file, rubric.artifact_type) == ("r", REPORT, "md")
    assert rubric.references == (Reference("web_reference/a.md", "source.md"),)
    assert [(one.id, one.weight) for one in rubric.criteria] == [("a", 0.5), ("a_2", 2), ("3", 0)]
    first, second, third = rubric.criteria
    assert first.evidence_required and not second.evidence_required
    assert (first.levels, second.dimension) == (LEVELS, "style")
    assert (third.evidence_required, task.warnings) == ("The totals", ())


@pytest.mark.parametrize(
    "files",
    [
        inline(),
        inline(output_file="/outputs/report.md"),
        inline(output_file=".\\run_outputs\\report.md"),
        {MANIFEST: [{"path": REPORT, "rubric_file": FILE}], FILE: CRITERIA},
        {MANIFEST: {"criteria_file": FILE, "artifacts": [REPORT]}, FILE: CRITERIA},
        {MANIFEST: [REPORT], SHARED: {"task_rubrics": CRITERIA}},
        {SHARED: {"criteria": CRITERIA}},
        {"evaluator/llm_judge_rubric.json": CRITERIA},
    ],
)
def test_other_forms(load, files):
    task = load(files)
    (rubric,) = task.rubrics
    assert (rubric.id, rubric.output_file, task.warnings) == ("report.md", REPORT, ())
    assert [one.description for one in rubric.criteria] == ["A", "B", "C"]


def test_a_shared_rubric_judges_only_what_must_be_delivered(load):
    checks = [
        {"type": "file_exist", "file": REPORT},
        {"type": "contain", "file": "report.md", "testbed_dir": "run_outputs"},
        {"type": "file_exist", "file": "run_outputs/figures"},
        {"type": "file_not_exist", "file": "run_outputs/draft.md"},
        {"type": "log_contains", "path": "run_logs/agent.log"},
        {"type": "exact_match", "result_file": "run_workspace/a.csv", "expected_file": "a.csv"},
        {"type": "directory_structure", "root": "run_outputs/", "required_files": ["b.txt"]},
    ]
    rubrics = load({SHARED: CRITERIA, "evaluator/checks.yaml": checks}).rubrics
    expected = [REPORT, "run_workspace/a.csv", "run_outputs/b.txt"]
    assert [rubric.output_file for rubric in rubrics] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (inline(), ["environment/workspace_seed", "evaluator/web_reference"]),
        (inline() | {REFERENCES: []}, []),
        (inline() | {REFERENCES: ["workspace_seed/a"]}, ["environment/workspace_seed/a"]),
        (
            inline(reference_file="own.txt") | {"own.txt": "web_reference/b\n", REFERENCES: []},
            ["evaluator/web_reference/b"],
        ),
        (inline(reference_dir="web_reference"), ["evaluator/web_reference"]),
        (inline(reference_dir="-"), []),
    ],
)
def test_references(load, files, expected):
    task = load(files | {"environment/workspace_seed/a": "", "evaluator/web_reference/b": ""})
    assert [reference.path for reference in task.rubrics[0].references] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (inline(CRITERIA[:2]), "criteria has 2 entries. Give 3 to 16."),
        (inline(CRITERIA * 6), "criteria has 18 entries"),
        (inline([*CRITERIA, {"id": "d", "description": "D"}]), "'d' has no weight"),
        (inline(artifact_typ="md"), "Did you mean 'artifact_type'?"),
        (inline() | {REFERENCES: ["gone.md"]}, "references[0] names gone.md, which is not there"),
    ],
)
def test_warnings(load, files, expected):
    (warning,) = load(files).warnings
    assert expected in warning


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({FILE: CRITERIA}, "报告.md.json belongs to no artifact"),
        (inline() | {SHARED: CRITERIA}, "llm_judge_criteria.json belongs to no artifact"),
        ({SHARED: CRITERIA, "evaluator/checks.yaml": "- type: x"}, "belongs to no artifact"),
        ({MANIFEST: [REPORT]}, "artifacts[0].criteria_file is missing"),
        ({MANIFEST: [{"path": REPORT, "criteria_file": FILE}]}, "which is not there"),
        ({MANIFEST: [{"criteria": CRITERIA}]}, "artifacts[0].output_file is missing"),
        (inline(output_file="report.md"), "must be a file under run_outputs/"),
        (inline(output_file="run_outputs/../task.yaml"), "must be a file under run_outputs/"),
        (inline() | {REFERENCES: ["../other/a.md"]}, "must be a path inside the task"),
        (inline([]), "criteria must not be empty"),
        (inline([{"description": "A", "weight": 0}]), "every weight is 0"),
        (inline([{"description": "A", "weight": -1}]), "criteria[0].weight must be at least 0"),
        (inline([{"descripton": "A"}]), "Did you mean 'description'?"),
        (inline([{"description": "A", "levels": {"5": "Best"}}]), "one of 0, 1, 2, 3, 4"),
    ],
)
def test_refusals(refusal, files, expected):
    assert expected in refusal(files)
