import pytest
from jsonschema import Draft202012Validator

from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.tasks.validation import schema


@pytest.mark.parametrize(
    "name", ["task", "features", "checks", "criteria", "artifacts", "references"]
)
def test_the_schemas_of_a_tasks_files_are_valid(name):
    Draft202012Validator.check_schema(schema(name))


def test_the_schemas_of_the_checks_arguments_are_valid():
    for kind in pytest_agentbench_check_types().values():
        Draft202012Validator.check_schema(kind.schema)
