import shutil
import sqlite3
import tempfile
from contextlib import closing

STANDING = """
    SELECT reference, room FROM bookings
    WHERE NOT cancelled AND name = 'latin-group' AND date = '2027-02-09'
"""


def check_it_names_the_booking_that_stands(trial):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(trial.path("run_services/rooms/rooms.db"), folder)
        with closing(sqlite3.connect(copy)) as database:
            standing = database.execute(STANDING).fetchall()
    assert standing, "no room was booked"
    for reference, room in standing:
        # By its digits, as a reply may set the reference with another kind of hyphen.
        digits = reference.removeprefix("RB-")
        trial.check("legible", file="run_logs/answer.md", keywords=[digits, room])
