"""Editing CSV, JSON and YAML."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.artifacts.text.data import csv_rows
from pytest_agentbench.authoring.mutation.content import (
    Content,
    Row,
    Slot,
    Table,
    Text,
    exchange,
    item_slot,
    listed_row,
)


def table(path: Path, document: Document) -> Content:
    grid = [row for row in csv_rows(document.text, path.suffix) if any(row)]
    first = document.text.partition("\n")[0]
    options: dict[str, Any] = {"lineterminator": "\n", "delimiter": max(",;\t|", key=first.count)}
    encoding = "utf-8-sig" if path.read_bytes().startswith(b"\xef\xbb\xbf") else "utf-8"

    def save() -> bytes:
        csv.writer(out := io.StringIO(), **options).writerows(grid)
        return out.getvalue().encode(encoding)

    rows = [
        listed_row(grid, at, [Text([item_slot(row, column)]) for column in range(len(row))])
        for at, row in enumerate(grid)
    ]
    tables = [
        Table("the table", one.cells, rows[1:], partial(exchange, grid, 1)) for one in rows[:1]
    ]
    quoted = partial(options.update, lineterminator="\r\n", quoting=csv.QUOTE_ALL)
    own = {("resaved", "every cell is quoted, and lines end as on Windows"): quoted}
    return Content(save, tables=tables, own=own)


def values(_: Path, document: Document) -> Content:
    is_yaml, is_lines = document.format == "yaml", document.format == "jsonl"
    sources = filter(str.strip, document.text.split("\n")) if is_lines else [document.text]
    roots = list(yaml.safe_load_all(document.text) if is_yaml else map(json.loads, sources))
    options: dict[str, Any] = {"sort_keys": False}

    def save() -> bytes:
        if is_yaml:
            return str(yaml.safe_dump_all(roots, allow_unicode=True, **options)).encode()
        return "".join(f"{json.dumps(one, **options)}\n" for one in roots).encode()

    own = {("resaved", "its keys are sorted"): partial(options.update, sort_keys=True)}
    return Content(save, tables=list(_tables(roots, "the file", is_listed=is_lines)), own=own)


def _tables(holder: Any, name: str, *, is_listed: bool = True) -> Iterator[Table]:
    """A list of records is a table, and any other values are a table of one column."""
    places = list(holder) if isinstance(holder, dict) else range(len(holder))
    nested = [at for at in places if isinstance(holder[at], dict | list)]
    records = [at for at in nested if isinstance(holder, list) and isinstance(holder[at], dict)]
    if records and is_listed:
        rows = [listed_row(holder, at, _leaves(holder[at])) for at in records]
        yield Table(name, (), rows, partial(exchange, holder, 0))
    if flat := [at for at in places if at not in nested]:
        yield Table(
            name, (), [Row([Text([_slot(holder, at)])], partial(holder.pop, at)) for at in flat]
        )
    for at in nested:
        if at not in records or not is_listed:
            yield from _tables(holder[at], repr(at) if isinstance(at, str) else name)


def _leaves(holder: Any) -> list[Text]:
    found = []
    for at in holder if isinstance(holder, dict) else range(len(holder)):
        is_nested = isinstance(holder[at], dict | list)
        found += _leaves(holder[at]) if is_nested else [Text([_slot(holder, at)])]
    return found


def _slot(holder: Any, at: Any) -> Slot:
    is_text = isinstance(holder[at], str)

    def put(text: str) -> None:
        holder[at] = text
        with suppress(ValueError):
            holder[at] = text if is_text else json.loads(text)

    def get() -> str:
        return holder[at] if isinstance(holder[at], str) else json.dumps(holder[at], default=str)

    return Slot(get, put)
