import unittest
from datetime import date, datetime
from decimal import Decimal

from shiftpay.pay import shift_pay


def pay(start: str, end: str) -> str:
    times = datetime.fromisoformat(start), datetime.fromisoformat(end)
    return str(shift_pay(*times, Decimal("12.00"), {date(2026, 12, 25)}))


class ShiftPay(unittest.TestCase):
    def test_short_day_has_no_break(self) -> None:
        self.assertEqual(pay("2026-10-06 08:00", "2026-10-06 14:00"), "72.00")

    def test_long_day_has_a_break(self) -> None:
        self.assertEqual(pay("2026-10-06 07:00", "2026-10-06 15:00"), "90.00")

    def test_sunday(self) -> None:
        self.assertEqual(pay("2026-10-11 07:00", "2026-10-11 15:00"), "138.00")

    def test_christmas_day(self) -> None:
        self.assertEqual(pay("2026-12-25 08:00", "2026-12-25 14:00"), "144.00")

    def test_midweek_night(self) -> None:
        self.assertEqual(pay("2026-10-06 21:00", "2026-10-07 07:00"), "138.00")
