"""Finding a user, named as Docker takes it, in an image's account files."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_agentbench.core.errors import TaskError


@dataclass(frozen=True)
class Account:
    """``ids`` are the user's, its group's, and those of its further groups."""

    ids: tuple[int, ...]
    home: str


ROOT = Account((0, 0), "/root")


def find_account(named: str, passwd: str, group: str) -> Account:
    """``named`` is USER or USER:GROUP, by name or number. A number needs no entry."""
    user, _, wanted = named.partition(":")
    users, groups = _rows(passwd, 6), _rows(group, 4)
    nameless = ["", "", user, "0", "", "/"] if user.isdecimal() else None
    row = next((one for one in users if user in (one[0], one[2])), nameless)
    gid = next((one[2] for one in groups if one[0] == wanted), wanted or (row and row[3]))
    if not row or not gid or not gid.isdecimal():
        raise TaskError(f"the image has no user {named!r}. Add it there, or name another.")
    others = [one[2] for one in groups if row[0] and row[0] in one[3].split(",") and not wanted]
    return Account(tuple(map(int, (row[2], gid, *others))), row[5] or "/")


def _rows(text: str, width: int) -> list[list[str]]:
    rows = (line.split(":") for line in text.splitlines())
    return [row for row in rows if len(row) >= width and row[2].isdecimal()]
