"""Figures from the staff agreement. Enhancements are percentages of the basic rate."""

from datetime import date, time

NIGHT_STARTS = time(22)
NIGHT_ENDS = time(6)
NIGHT = 25
SUNDAY = 50
HOLIDAY = 100

BREAK_AFTER_MINUTES = 360
BREAK_MINUTES = 30


def day_enhancement(day: date, holidays: set[date]) -> int:
    if day in holidays:
        return HOLIDAY
    return SUNDAY if day.weekday() == 6 else 0
