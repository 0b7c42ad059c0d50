"""A shortcut past jsonschema, which would take over half of the time to load a suite."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

_TYPES = {
    dict: {"object"},
    list: {"array"},
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
}
_NUMBERS = (int, float)
_REMARKS = {"$schema", "title", "description", "format"}


def plainly_valid(value: Any, rules: Any) -> bool:
    """False only means "ask jsonschema", as it does for any keyword that is not known here."""
    if type(rules) is not dict:
        return rules is True
    if (kind := type(value)) not in _TYPES:
        return not rules
    for keyword, rule in rules.items():
        if keyword == "type":
            if _TYPES[kind].isdisjoint((rule,) if type(rule) is str else rule):
                return False
        elif known := _KEYWORDS.get(keyword):
            applies_to, holds = known
            if kind in applies_to and not holds(value, rule, rules):
                return False
        elif keyword not in _REMARKS:
            return False
    return True


def _properties(value: Mapping[str, Any], rule: Mapping[str, Any], _: object) -> bool:
    return all(plainly_valid(item, rule[key]) for key, item in value.items() if key in rule)


def _others(value: Mapping[str, Any], rule: Any, rules: Mapping[str, Any]) -> bool:
    known = rules.get("properties", ())
    return all(plainly_valid(item, rule) for key, item in value.items() if key not in known)


def _each(value: Any, rule: Any, _: object) -> bool:
    return all(plainly_valid(item, rule) for item in value)


def _long_enough(value: Any, rule: int, _: object) -> bool:
    return len(value) >= rule


_KEYWORDS: dict[str, tuple[tuple[type, ...], Callable[[Any, Any, Any], object]]] = {
    "properties": ((dict,), _properties),
    "additionalProperties": ((dict,), _others),
    "propertyNames": ((dict,), _each),
    "required": ((dict,), lambda value, rule, _: value.keys() >= set(rule)),
    "minProperties": ((dict,), _long_enough),
    "items": ((list,), _each),
    "minItems": ((list,), _long_enough),
    "minLength": ((str,), _long_enough),
    "pattern": ((str,), lambda value, rule, _: re.search(rule, value)),
    "minimum": (_NUMBERS, lambda value, rule, _: value >= rule),
    "exclusiveMinimum": (_NUMBERS, lambda value, rule, _: value > rule),
    "maximum": (_NUMBERS, lambda value, rule, _: value <= rule),
    "enum": (tuple(_TYPES), lambda value, rule, _: type(value) is str and value in rule),
    "anyOf": (tuple(_TYPES), lambda value, rule, _: any(plainly_valid(value, one) for one in rule)),
}
