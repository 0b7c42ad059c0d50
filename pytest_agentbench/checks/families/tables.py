"""A table compared by header, whatever the order of its rows and columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pytest_agentbench.checks.numbers import decimal
from pytest_agentbench.checks.row_matching import Record, unpaired
from pytest_agentbench.checks.tables import (
    Grid,
    entry,
    grids,
    heading,
    json_rows,
    text_of,
    with_dates_settled,
)
from pytest_agentbench.checks.task_inputs import require_one, task_file
from pytest_agentbench.checks.trial import Trial
from pytest_agentbench.checks.types import (
    FILE_ALIASES,
    PATH,
    TEXT,
    Args,
    CheckType,
    arguments,
    list_of,
)
from pytest_agentbench.core.errors import TaskError, did_you_mean

_HEADER_WITHIN = 20
_SHOWN = 3
_REMEMBERED = 4096


def table_match(trial: Trial, args: Args) -> None:
    gold = json_rows(args["rows"]) if "rows" in args else grids(trial, args["expected_file"])[0]
    faults = []
    # Dates that can be read two ways are compared as text first, and then as their column tells.
    for read in (_as_written, with_dates_settled):
        columns, expected = _expected(read(gold), args)
        for grid in grids(trial, args["file"], args.get("sheet")):
            if header := _header(grid, columns):
                faults.append(_fault(read(grid), header, columns, expected, args))
                if faults[-1] is None:
                    return
        del expected  # Else it would be held while the next is made.
    if faults:
        raise AssertionError(
            f"expected {args['file']} to hold the table, but {faults[len(faults) // 2]}"
        )
    first = grids(trial, args["file"], args.get("sheet"))[0]
    found = _names(first[_header_guess(first)]) if first else "no rows"
    raise AssertionError(f"expected {args['file']} to have columns {columns}, but found {found}")


def _as_written(grid: Grid) -> Grid:
    return grid


def _names(row: Mapping[Any, Any]) -> list[str]:
    return [name for name in map(text_of, row.values()) if name]


def _header_guess(grid: Grid) -> int:
    """A title above the header has one cell."""
    return next((at for at, row in enumerate(grid[:_HEADER_WITHIN]) if len(row) > 1), 0)


def _expected(gold: Grid, args: Args) -> tuple[list[str], list[Record]]:
    names = _names(gold[_header_guess(gold)]) if gold else []
    columns = args.get("columns", names)
    header = _header(gold, columns)
    if not columns or not header:
        raise TaskError(f"the expected table needs the columns {columns}, but has {names}.")
    if repeated := _repeated(gold[header[0]], columns):
        raise TaskError(f"the expected table has two columns named {repeated!r}. Rename one.")
    for name in args["tolerance"] if isinstance(args.get("tolerance"), dict) else ():
        if heading(name) not in map(heading, columns):
            raise TaskError(
                f"tolerance names no column: {name!r}.{did_you_mean(str(name), columns)}"
            )
    return columns, list(_records(gold, header, args))


def _header(grid: Grid, columns: list[str]) -> tuple[int, list[Any]] | None:
    """The header's row, and where in it each column is."""
    for at, row in enumerate(grid[:_HEADER_WITHIN]):
        places = {heading(value): place for place, value in row.items()}
        if all(heading(name) in places for name in columns):
            return at, [places[heading(name)] for name in columns]
    return None


def _repeated(row: Mapping[Any, Any], columns: list[str]) -> str | None:
    headings = [heading(value) for value in row.values()]
    return next((name for name in columns if headings.count(heading(name)) > 1), None)


def _records(grid: Grid, header: tuple[int, list[Any]], args: Args) -> Iterator[Record]:
    (at, places), read = header, partial(entry, ignore_case=args.get("ignore_case", False))
    # Rows that repeat a text share its entry.
    of_text = lru_cache(_REMEMBERED)(read)
    for row in grid[at + 1 :]:
        record = tuple(
            [of_text(one) if type(one) is str else read(one) for one in map(row.get, places)]
        )
        if record.count("") < len(record):
            yield record


def _fault(
    grid: Grid,
    header: tuple[int, list[Any]],
    columns: list[str],
    expected: list[Record],
    args: Args,
) -> str | None:
    head = grid[header[0]]
    if repeated := _repeated(head, columns):
        return f"it has two columns named {repeated!r}"
    others = _names({place: name for place, name in head.items() if place not in header[1]})
    if others and not args.get("extra_columns", True):
        return f"it also has the columns {others}"
    given = args.get("tolerance", 0)
    each = given if isinstance(given, dict) else dict.fromkeys(columns, given)
    slack: dict[str, Any] = {heading(name): value for name, value in each.items()}
    tolerances = [decimal(slack.get(heading(name), 0)) for name in columns]
    missing, extra = unpaired(expected, _records(grid, header, args), tolerances)
    if not missing and (not extra or args.get("extra_rows")):
        return None
    return "; ".join(
        f"{len(rows):,} {kind}: {', '.join(_shown(columns, row) for row in rows[:_SHOWN])}"
        for kind, rows in (("of its rows are missing", missing), ("are not expected", extra))
        if rows
    )


def _shown(columns: list[str], row: Record) -> str:
    cells = (f"{one!r:.60}" if isinstance(one, str) else f"{one:f}"[:60] for one in row)
    return "{" + ", ".join(map(": ".join, zip(columns, cells, strict=True))) + "}"


def verify_table(args: Args, task: Path) -> None:
    require_one(args, "rows", "expected_file")
    if "expected_file" in args:
        task_file(task, args["expected_file"])
    elif len({type(row) for row in args["rows"]}) > 1:
        raise TaskError("rows mixes lists and mappings. Use one kind.")
    else:
        _expected(json_rows(args["rows"]), args)


_SLACK = {"type": "number", "minimum": 0}
_SCHEMA = arguments(
    "file",
    file=PATH,
    sheet=TEXT,
    expected_file=PATH,
    rows=list_of({"type": ["object", "array"]}, at_least=1),
    columns=list_of(TEXT, at_least=1),
    tolerance={**_SLACK, "type": ["number", "object"], "additionalProperties": _SLACK},
    extra_rows={"type": "boolean"},
    extra_columns={"type": "boolean"},
    ignore_case={"type": "boolean"},
)
TYPES = {"table_match": CheckType(_SCHEMA, table_match, FILE_ALIASES, verify_table)}
