"""YAML read as its author meant it.

YAML 1.1 makes 7 of ``007``, 750 of ``12:30`` and a date of ``2024-01-01``, and keeps the last of
two equal keys. So PyYAML gives only the structure here, and the values are typed below.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import yaml

if TYPE_CHECKING:
    _BaseLoader = yaml.BaseLoader
else:
    _BaseLoader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

_MAX_DEPTH = 50
_MAX_VALUES = 200_000
_MAX_REPAIRS = 500
_UNQUOTED = "unquoted"
_QUOTED = "tag:yaml.org,2002:str"
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_DECIMAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_FREE_TEXT = re.compile(r"( *(?:- +)?(?:description|task_name|id|path|file|value): +)(\S.*?)\s*")
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_COMMON_SLIPS = (
    (r" *\t", "YAML cannot be indented with tabs. Use spaces."),
    (r"[ -]*(\w+:)?[\xa0\u3000]", "this has a no-break or full-width space. Use a plain one."),
    (r"[ -]*\w+：", "this key has a full-width colon. Use ':' and a space."),
    (r"```", "this is a Markdown fence. Remove it."),
)


@dataclass
class YamlProblem(Exception):
    line: int
    message: str


class _Loader(_BaseLoader):
    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _UNQUOTED if kind is yaml.ScalarNode and implicit[0] else _QUOTED


def parse(text: str, text_keys: Container[str]) -> Any:
    for _ in range(_MAX_REPAIRS):
        try:
            node = _compose(text)
        except yaml.MarkedYAMLError as error:
            text = _repair(text, error)
        except yaml.reader.ReaderError as error:
            code = error.character
            line = text.count("\n", 0, max(text.find(chr(code)), 0))
            raise YamlProblem(line, f"YAML allows no character U+{code:04X}. Remove it.") from None
        else:
            return None if node is None else _ValueBuilder(text_keys).build(node, "", 0)
    raise YamlProblem(0, "too many values need quotes. Put quotes around each description.")


def _compose(text: str) -> yaml.Node | None:
    if sum(map(text.count, "[{-?:")) > 2000:
        _refuse_deep_nesting(text)
    node: yaml.Node | None = yaml.compose(text, _Loader)
    return node


def _refuse_deep_nesting(text: str) -> None:
    """The C composer recurses without a limit, and would take the process down."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            line = event.start_mark.line if event.start_mark else 0
            raise YamlProblem(line, "nested too deeply. Flatten it.")


def _repair(text: str, error: yaml.MarkedYAMLError) -> str:
    """Repair a line that published files have wrong, since their runner reads line by line."""
    lines = text.split("\n")
    marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
    numbers = [min(mark.line, len(lines) - 1) for mark in marks] or [0]
    for number in numbers:
        if (mended := _repair_line(lines[number])) != lines[number]:
            lines[number] = mended
            return "\n".join(lines)
    # A line that is no `key: value` is often noticed only on the next one.
    for number in (*numbers, max(numbers[-1] - 1, 0)):
        for pattern, message in _COMMON_SLIPS:
            if re.match(pattern, lines[number]):
                raise YamlProblem(number, message)
    cause = ", ".join(part for part in (error.context, error.problem) if part)
    raise YamlProblem(
        numbers[-1],
        f"not valid YAML ({cause}). Check the indentation and brackets up to here, and put "
        "single quotes around text that holds ': ' or a backslash, or starts with a symbol.",
    )


def _repair_line(line: str) -> str:
    # JSON writes an emoji as two escapes, which libyaml refuses.
    if _ESCAPED_PAIR.search(line):
        return _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), line)
    if not (entry := _FREE_TEXT.fullmatch(line)):
        return line
    key, value = entry.groups()
    # Stray quotes do no harm in a label. In a path or an expected value they change the verdict.
    if value[0] in "'\"[{" and not key.rstrip().endswith(("description:", "task_name:")):
        return line
    try:
        _compose(line)
    except yaml.YAMLError:
        return key + json.dumps(value, ensure_ascii=False)
    return line


@dataclass
class _ValueBuilder:
    text_keys: Container[str]
    built: int = 0

    def build(self, node: yaml.Node, key: str, depth: int) -> Any:
        self.built += 1
        if depth > _MAX_DEPTH or self.built > _MAX_VALUES:
            problem = "nested too deeply, or too large once its aliases are filled in. Simplify it."
            raise YamlProblem(node.start_mark.line, problem)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, key, depth + 1) for item in node.value]
        if node.tag == _QUOTED:
            return node.value
        if node.tag != _UNQUOTED:
            problem = f"YAML reads {node.tag!r} as a tag. Remove it, or put the value in quotes."
            raise YamlProblem(node.start_mark.line, problem)
        if key in self.text_keys:
            return node.value or None
        typed = _typed(node.value)
        # An expected value may be of any type, so it gets one only if nothing is lost.
        if key == "value" and node.value and json.dumps(typed) != node.value:
            return node.value
        return typed

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for name, item in node.value:
            line = name.start_mark.line
            if not isinstance(name, yaml.ScalarNode):
                raise YamlProblem(line, "a key must be text. Put the value in quotes.")
            value = self.build(item, name.value, depth)
            if (name.value, name.tag) == ("<<", _UNQUOTED):
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise YamlProblem(line, "'<<' merges mappings only. Give it one.")
                    merged = source | merged
            elif own.setdefault(name.value, value) != value:
                raise YamlProblem(
                    line,
                    f"the key {name.value!r} is given twice, with different values. "
                    "Keep one, or start the next list item with '- '.",
                )
        return merged | own


def _typed(text: str) -> Any:
    word = text.lower()
    if word in ("", "~", "null"):
        return None
    if word in _BOOLEANS:
        return _BOOLEANS[word]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return text
