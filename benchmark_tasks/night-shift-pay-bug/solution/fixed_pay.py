"""The pay for one shift. Clause numbers are those of the staff agreement's fifth edition."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from shiftpay import rules


def in_changeover_hour(clock: datetime, month: int) -> bool:
    """From 01:00 to 02:00 on the last Sunday of a 31-day month (4.1)."""
    return clock.month == month and clock.day >= 25 and clock.weekday() == 6 and clock.hour == 1


def clock_minutes(start: datetime, end: datetime) -> Iterator[datetime]:
    while start < end:
        yield start
        start += timedelta(minutes=1)


def enhancement(clock: datetime, holidays: set[date]) -> int:
    is_night = not rules.NIGHT_ENDS <= clock.time() < rules.NIGHT_STARTS
    return max(rules.NIGHT if is_night else 0, rules.day_enhancement(clock.date(), holidays))


def shift_pay(start: datetime, end: datetime, rate: Decimal, holidays: set[date]) -> Decimal:
    worked = percent_minutes = 0
    for clock in clock_minutes(start, end):
        if in_changeover_hour(clock, month=3):
            percent_minutes += 100  # Paid at the basic rate, though not worked (4.3).
            continue
        times = 2 if in_changeover_hour(clock, month=10) else 1
        worked += times
        percent_minutes += times * (100 + enhancement(clock, holidays))
    if worked > rules.BREAK_AFTER_MINUTES:
        percent_minutes -= rules.BREAK_MINUTES * 100
    return (rate * percent_minutes / 6000).quantize(Decimal("0.01"), ROUND_HALF_UP)
