import argparse
import csv
import sys
from pathlib import Path

from shiftpay.pay import shift_pay
from shiftpay.records import read_holidays, read_rates, read_shifts

parser = argparse.ArgumentParser(prog="shiftpay")
parser.add_argument("timesheet", type=Path)
timesheet = parser.parse_args().timesheet

rates, holidays = read_rates(), read_holidays()
writer = csv.writer(sys.stdout, lineterminator="\n")
writer.writerow(["shift_id", "staff_id", "date", "pay"])
for shift in read_shifts(timesheet):
    pay = shift_pay(shift.start, shift.end, rates[shift.staff_id], holidays)
    writer.writerow([shift.shift_id, shift.staff_id, shift.start.date(), pay])
