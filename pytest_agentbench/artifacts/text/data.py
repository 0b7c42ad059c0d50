"""CSV, JSON and YAML. Their text is their source, which stays searchable when malformed."""

from __future__ import annotations

import csv
import io
import json
import marshal
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from pytest_agentbench.artifacts.mapped import Mapped
from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.text.encoding import decode
from pytest_agentbench.artifacts.text.plain import commas_both_ways

T = TypeVar("T")

_DELIMITERS = ",\t;|"
_DEEPEST = 500
_AMOUNT = r"([^\d.,]{{0,5}})({})([^\d.,]{{0,9}})"
_WHOLE = r"(?:[1-9]\d{0,2}(?:[.\s]\d{3})+|\d+)"
_NO_GROUP = r"(?:\d{1,2}|\d{4,})"
_CONTINENTAL = re.compile(_AMOUNT.format(rf"{_WHOLE}(?:,\d+)?"))
_SURE_COMMA = re.compile(_AMOUNT.format(rf"{_WHOLE},{_NO_GROUP}|(?:0|\d{{4,}}),\d+"))
_SURE_BETWEEN_COMMAS = re.compile(_AMOUNT.format(rf"(?:0|[\d. ]{{3,}}),\d\d?|{_WHOLE},\d0"))
_SURE_POINT = re.compile(r"-?(?:\d+|\d{1,3}(?:,\d{3})+)\.(?:\d{1,2}|\d{4,})%?")


def read_csv(path: Path) -> Document:
    text = decode(path.read_bytes())
    defect = None
    try:
        rows = packed_csv_rows(text, path.suffix)
    except csv.Error as error:
        defect = f"it is not valid CSV ({error})"
        rows = [line.split(",") for line in text.split("\n")]
    fields = as_typed = "\n".join(map("\t".join, rows))
    if has_decimal_commas(text, rows):
        fields = "\n".join("\t".join(map(with_decimal_point, row)) for row in rows)
    return Document("csv", text, spellings=(as_typed,), fields=fields, defect=defect)


def has_decimal_commas(text: str, rows: Sequence[list[str]]) -> bool:
    """Whether some cell can mean nothing else, as 1040,5 can, and none has a decimal point.

    Between commas, a short "1,2" is more likely a list.
    """
    cells = (cell for row in rows for cell in row if "," in cell)
    surely = _SURE_COMMA if _delimiter(text[:65536]) != "," else _SURE_BETWEEN_COMMAS
    if not any(map(surely.fullmatch, cells)):
        return False
    return not any(_SURE_POINT.fullmatch(cell) for row in rows for cell in row)


def with_decimal_point(cell: str) -> str:
    if not (found := _CONTINENTAL.fullmatch(cell)):
        return cell
    return found[1] + re.sub(r"[.\s]", "", found[2]).replace(",", ".") + found[3]


def csv_rows(text: str, suffix: str = ".csv") -> list[list[str]]:
    """Split at the delimiter that the most lines share. Raises csv.Error for an open quote."""
    return _gathered(text, suffix, list)


def packed_csv_rows(text: str, suffix: str, *, empty: bool = True) -> Sequence[list[str]]:
    """The same rows in far less memory, with or without the ``empty`` ones."""

    def pack(rows: Iterable[list[str]]) -> list[bytes]:
        return list(map(marshal.dumps, rows if empty else filter(any, rows)))

    return Mapped(marshal.loads, _gathered(text, suffix, pack))


def _gathered(text: str, suffix: str, gather: Callable[[Iterator[list[str]]], T]) -> T:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in _DELIMITERS:
        delimiter, text = text[4], text[6:]
    else:
        delimiter = "\t" if suffix.lower() == ".tsv" else _delimiter(text[:65536])
    try:
        return gather(_split(text, delimiter, strict=True))
    except csv.Error as error:
        # Spreadsheet programs accept text after a closing quote.
        if "expected after" not in str(error):
            raise
        return gather(_split(text, delimiter))


def _split(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _is_one_figure(line: str) -> bool:
    return bool(re.fullmatch(rf"-?{_WHOLE}(?:,\d+)?\s*", line))


def _delimiter(sample: str) -> str:
    def agreement(delimiter: str) -> tuple[int, bool]:
        widths = [len(row) for row in _split(sample, delimiter) if len(row) > 1]
        # A comma loses a tie, as it may be part of a number.
        return max(map(widths.count, set(widths)), default=0), bool(widths) and delimiter != ","

    header, *lines = sample.strip().split("\n")[:200]
    if lines and not {*header} & {*_DELIMITERS} and all(map(_is_one_figure, lines)):
        return ";"  # One column, whose commas are decimal.
    return max(_DELIMITERS, key=agreement)


def read_json(path: Path) -> Document:
    text = decode(path.read_bytes())
    return _json_document("json", text, [text])


def read_json_lines(path: Path) -> Document:
    text = decode(path.read_bytes())
    lines = [line for line in text.split("\n") if line.strip()]
    return _json_document("jsonl", text, lines)


def refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def json_value(text: str) -> Any:
    """Raises ValueError, also for nesting that would overflow the stack of whatever walks it."""
    value = json.loads(text, parse_constant=refuse_constant)
    level = [value] if text.count("[") + text.count("{") > _DEEPEST else []
    for _ in range(_DEEPEST + 1):
        if not (containers := [one for one in level if isinstance(one, list | dict)]):
            return value
        level = [
            item for one in containers for item in (one.values() if type(one) is dict else one)
        ]
    raise ValueError(f"it is nested more than {_DEEPEST} deep")


def _json_document(format: str, text: str, sources: list[str]) -> Document:
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, parse_constant=refuse_constant, object_pairs_hook=list
    )
    values = []
    for number, source in enumerate(sources, 1):
        try:
            values.append(decoder.decode(source))
        except (ValueError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            where = f"record {number}: " if format == "jsonl" else ""
            defect = f"it is not valid JSON ({where}{cause})"
            spaced = commas_both_ways(text)
            return Document(format, text, fields=spaced, defect=defect)
    fields = "\n".join(_leaves(values))
    return Document(format, text, spellings=(fields,), fields=fields)


def read_yaml(path: Path) -> Document:
    import yaml

    text = decode(path.read_bytes())
    values, anchors, defect = [], set(), None
    try:
        # Events build no object and expand no alias.
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                raise yaml.YAMLError(f"the alias *{event.anchor} has no anchor")
            if isinstance(event, yaml.NodeEvent):
                anchors.add(event.anchor)
            if isinstance(event, yaml.ScalarEvent):
                values.append(event.value)
    except yaml.YAMLError as error:
        defect = f"it is not valid YAML ({' '.join(str(error).split())[:300]})"
        values = [text]
    fields = "\n".join([*values, *re.findall(r"(?<!\S)#.*", text)])
    return Document("yaml", text, spellings=(fields,), fields=fields, defect=defect)


def _leaves(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, list | tuple):
            pending.extend(reversed(value))
        elif isinstance(value, str):
            yield value
