"""Editing zip archives and SQLite databases."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

from pytest_agentbench.artifacts.reader import Document
from pytest_agentbench.authoring.mutation.content import Content, Row, Slot, Table, Text
from pytest_agentbench.conditions.noise.office import pack, unpack

_MOST_ROWS = 200
_TABLES = """SELECT name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'
AND sql LIKE 'CREATE TABLE%' AND sql NOT LIKE '%WITHOUT ROWID%'"""


def archive(path: Path, _: Document) -> Content:
    members = unpack(path.read_bytes())
    own = {
        ("emptied", "every member is empty"): lambda: members.update(dict.fromkeys(members, b"")),
        ("resaved", "it is packed again"): lambda: None,
    }
    files = (name for name in members if not name.endswith("/"))
    parts = {f"the member {name}": partial(members.pop, name) for name in files}
    return Content(partial(pack, members), parts=parts, own=own)


def database(path: Path, _: Document) -> Content:
    """Edits wait until it is saved, so that no connection stays open."""
    statements: list[tuple[str, tuple[object, ...]]] = []

    def connect() -> closing[sqlite3.Connection]:
        connection = sqlite3.connect(":memory:", isolation_level=None)
        data = path.read_bytes()
        connection.deserialize(data[:18] + b"\1\1" + data[20:])  # Memory has no write-ahead log.
        return closing(connection)

    def save() -> bytes:
        with connect() as connection:
            for statement in statements:
                connection.execute(*statement)
            return connection.serialize()

    def cell(table: str, column: str, id: int, value: object) -> Text:
        held = [str(value)]

        def put(text: str) -> None:
            held[0] = text
            statements.append(
                (f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", (text, id))
            )

        return Text([Slot(lambda: held[0], put)] * isinstance(value, str | int | float))

    tables = []
    with connect() as connection:
        for name in [_quoted(one) for (one,) in connection.execute(_TABLES)]:
            described = connection.execute(f"PRAGMA table_info({name})")
            columns = [_quoted(one[1]) for one in described if not one[5]]
            wanted = ", ".join(["rowid", *columns])
            query = f"SELECT {wanted} FROM {name} ORDER BY 1 DESC LIMIT {_MOST_ROWS}"
            rows = [
                Row(
                    [
                        cell(name, column, id, one)
                        for column, one in zip(columns, values, strict=True)
                    ],
                    partial(statements.append, (f"DELETE FROM {name} WHERE rowid = ?", (id,))),
                )
                for id, *values in connection.execute(query)
            ]
            tables.append(Table(f"the table {name}", (), rows))
    return Content(save, tables=tables)


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
