import random

import pytest
from jsonschema import Draft202012Validator

from pytest_agentbench.tasks.validation import plainly_valid, schema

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


def test_the_shortcut_leaves_unknown_keywords_to_jsonschema():
    assert not plainly_valid("a", {"pattern": "a"})
