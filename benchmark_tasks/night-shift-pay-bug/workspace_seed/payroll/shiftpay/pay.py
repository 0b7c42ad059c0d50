"""The pay for one shift."""

from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from shiftpay import rules


def minutes_between(start: datetime, end: datetime) -> int:
    return max(0, (end - start) // timedelta(minutes=1))


def night_minutes(start: datetime, end: datetime) -> int:
    dusk = datetime.combine(start.date(), rules.NIGHT_STARTS)
    dawn = datetime.combine(start.date() + timedelta(days=1), rules.NIGHT_ENDS)
    return minutes_between(max(start, dusk), min(end, dawn))


def shift_pay(start: datetime, end: datetime, rate: Decimal, holidays: set[date]) -> Decimal:
    worked = minutes_between(start, end)
    night = night_minutes(start, end)
    extra = rules.day_enhancement(start.date(), holidays)
    percent_minutes = (worked - night) * (100 + extra) + night * (100 + max(extra, rules.NIGHT))
    if worked > rules.BREAK_AFTER_MINUTES:
        percent_minutes -= rules.BREAK_MINUTES * 100
    return (rate * percent_minutes / 6000).quantize(Decimal("0.01"), ROUND_HALF_UP)
