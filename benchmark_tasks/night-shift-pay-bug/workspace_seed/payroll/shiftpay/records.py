"""Reading the CSV files."""

import csv
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent.parent / "data"


class Shift(NamedTuple):
    shift_id: str
    staff_id: str
    start: datetime
    end: datetime


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read_rates() -> dict[str, Decimal]:
    return {row["staff_id"]: Decimal(row["hourly_rate"]) for row in _rows(DATA / "staff.csv")}


def read_holidays() -> set[date]:
    return {date.fromisoformat(row["date"]) for row in _rows(DATA / "holidays.csv")}


def read_shifts(path: Path) -> list[Shift]:
    shifts = []
    for row in _rows(path):
        start = datetime.fromisoformat(f"{row['date']} {row['start']}")
        end = datetime.fromisoformat(f"{row['date']} {row['end']}")
        if end < start:
            end += timedelta(days=1)
        shifts.append(Shift(row["shift_id"], row["staff_id"], start, end))
    return shifts
