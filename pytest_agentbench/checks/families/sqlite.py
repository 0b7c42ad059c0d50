"""The check on the rows that a query finds in a SQLite file."""

from __future__ import annotations

import json
import math
import re
import shutil
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pytest_agentbench.checks.bounded import query_rows, run_bounded
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import FILE_ALIASES, PATH, Args, CheckType, arguments, expect
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.scratch import Scratch
from pytest_agentbench.core.text import counted

_SHOWN = 10


def sqlite_query(trial: Trial, args: Args) -> None:
    name, query, wanted = args["file"], args["query"], args["rows"]
    if not (path := trial.path(name)).is_file():
        raise trial.unreadable(name, "it is a folder")
    # Opening a database finishes what its journal holds, which must not change the stored one.
    with Scratch(large=True) as scratch:
        for suffix in ("", "-wal", "-journal"):
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", scratch / f"copy{suffix}")
        most = len(wanted) + _SHOWN
        error, columns, found = run_bounded(
            query_rows, name, path=str(scratch / "copy"), query=query, most=most
        )
    if error:
        raise trial.unreadable(name, f"the query failed on it: {error}")
    rows = [_by_position(row, columns) for row in wanted]
    pairs = found, rows
    if not args.get(
        "ordered", bool(re.search(r"(?i)\border\s+by\b[^)]*$|\)\s*order\s+by\b", query))
    ):
        pairs = sorted(found, key=_sort_key), sorted(rows, key=_sort_key)
    same = len(found) == len(rows) and all(map(_same_row, *pairs))
    count = f"{'at least ' * (len(found) == most)}{counted(len(found), 'row')}"
    expect(
        same,
        f"expected the query on {name} to give {_shown(rows)}, but found {count}: {_shown(found)}",
    )


def _by_position(row: Any, columns: Sequence[str]) -> list[Any]:
    if isinstance(row, Mapping):
        values = {str(key).lower(): value for key, value in row.items()}
        if values.keys() != {column.lower() for column in columns}:
            raise TaskError(f"a row has {', '.join(row)}, and the query {', '.join(columns)}.")
        return [values[column.lower()] for column in columns]
    return row if isinstance(row, list) else [row]


def _plain(value: Any) -> Any:
    """SQLite keeps true as 1, and a number as text in a column of text."""
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d{0,17})(\.\d+)?", value):
        return json.loads(value)
    return int(value) if isinstance(value, bool) else value


def _sort_key(row: Sequence[Any]) -> list[tuple[float, str]]:
    cells = map(_plain, row)
    return [
        (round(one, 6), "") if isinstance(one, int | float) else (0, repr(one)) for one in cells
    ]


def _same_row(found: Sequence[Any], wanted: Sequence[Any]) -> bool:
    return len(found) == len(wanted) and all(map(_same, map(_plain, found), map(_plain, wanted)))


def _same(found: Any, wanted: Any) -> bool:
    numbers = all(isinstance(one, int | float) for one in (found, wanted))
    is_rounded = numbers and float in (type(found), type(wanted))
    return (
        math.isclose(found, wanted, rel_tol=1e-12, abs_tol=1e-9) if is_rounded else found == wanted
    )


def _shown(rows: Sequence[Any]) -> str:
    return json.dumps(rows[:_SHOWN], ensure_ascii=False) + " ..." * (len(rows) > _SHOWN)


def _verify(args: Args, task: Path) -> None:
    """On an empty database, only a missing table is no mistake of the query's."""
    if not re.match(r"(?is)\s*(--[^\n]*\n\s*)*(select|with|values)\b", args["query"]):
        raise TaskError("query must be one SELECT.")
    with closing(sqlite3.connect(":memory:")) as empty:
        try:
            empty.execute(f"EXPLAIN {args['query']}")
        except sqlite3.Error as error:
            if not str(error).startswith("no such table"):
                raise TaskError(f"query is not valid: {error}.") from None


_SCHEMA = arguments(
    "file",
    "query",
    "rows",
    file=PATH,
    query={"type": "string", "minLength": 1},
    rows={"type": "array"},
    ordered={"type": "boolean"},
)
TYPES = {
    "sqlite_query": CheckType(_SCHEMA, sqlite_query, {**FILE_ALIASES, "sql": "query"}, _verify)
}
