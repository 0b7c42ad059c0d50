import random

import pytest
from jsonschema import Draft202012Validator

from pytest_agentbench.checks.builtin import pytest_agentbench_check_types
from pytest_agentbench.core.schema_shortcut import plainly_valid
from pytest_agentbench.tasks.validation import schema

SCALARS = [None, True, -1, 0, 1, 2.5, 10**7, "", "art", [], {}]


def near_valid(rules, chance):
    if chance.random() < 0.1:
        return chance.choice(SCALARS)
    if "items" in rules:
        return [near_valid(rules["items"], chance) for _ in range(chance.randint(0, 2))]
    if "propertyNames" in rules:
        return {chance.choice("045"): chance.choice(SCALARS)}
    if "properties" in rules:
        known = rules["properties"]
        keys = [*rules.get("required", ()), chance.choice([*known, "unknown"])]
        return {key: near_valid(known.get(key, {}), chance) for key in keys}
    return chance.choice([*SCALARS, *["text"] * 5])


@pytest.mark.parametrize(
    "name", ["task", "features", "checks", "criteria", "artifacts", "references"]
)
def test_the_shortcut_accepts_nothing_that_jsonschema_refuses(name):
    Draft202012Validator.check_schema(schema(name))
    validator = Draft202012Validator(schema(name))
    chance = random.Random(name)
    values = [near_valid(schema(name), chance) for _ in range(3000)]
    accepted = [value for value in values if plainly_valid(value, schema(name))]
    assert 0 < len(accepted) < len(values)
    assert [value for value in accepted if not validator.is_valid(value)] == []


def test_nor_does_it_in_the_arguments_of_checks():
    chance = random.Random(0)
    accepted = 0
    for kind in pytest_agentbench_check_types().values():
        validator = Draft202012Validator(kind.schema)
        for value in (near_valid(kind.schema, chance) for _ in range(300)):
            if plainly_valid(value, kind.schema):
                accepted += 1
                assert validator.is_valid(value), value
    assert accepted > 500


def test_the_shortcut_leaves_unknown_keywords_to_jsonschema():
    assert not plainly_valid("a", {"maxLength": 5})
