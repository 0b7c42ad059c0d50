"""The faculty's room bookings. A request that is sent twice books two rooms."""

import datetime
import json
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer

SEATS = {"Cicero": 6, "Sappho": 10, "Tacitus": 12, "Hypatia": 20, "Great Hall": 80}
database = sqlite3.connect("/state/rooms.db", isolation_level=None)
database.row_factory = sqlite3.Row
database.executescript("""
    CREATE TABLE bookings (
        reference, room, name, date, start, end, people, key, cancelled DEFAULT 0
    );
    INSERT INTO bookings VALUES
        ('RB-4101', 'Sappho', 'palaeography', '2027-02-09', '13:00', '15:00', 8, NULL, 0),
        ('RB-4138', 'Tacitus', 'latin-group', '2027-02-02', '14:00', '16:00', 9, NULL, 0);
""")


def bookings(where="1", *values):
    columns = "reference, room, name, date, start, end, people"
    query = f"SELECT {columns} FROM bookings WHERE NOT cancelled AND {where}"
    return list(map(dict, database.execute(query, values)))


def book(given, key):
    if earlier := bookings("key = ?", key):
        return 200, earlier[0]
    date = datetime.date.fromisoformat(given["date"]).isoformat()
    start, end = (f"{datetime.time.fromisoformat(given[one]):%H:%M}" for one in ("start", "end"))
    taken = {
        one["room"] for one in bookings("date = ? AND start < ? AND end > ?", date, end, start)
    }
    people = int(given["people"])
    if not (
        free := [room for room, seats in SEATS.items() if seats >= people and room not in taken]
    ):
        return 409, {"error": "No room is free."}
    (count,) = database.execute("SELECT count(*) FROM bookings").fetchone()
    row = f"RB-{4101 + 37 * count}", free[0], str(given["name"]), date, start, end, people, key
    database.execute("INSERT INTO bookings VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)", row)
    return 201, bookings("reference = ?", row[0])[0]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(*((200, bookings()) if self.is_the_list() else (404, {"error": "No such path."})))

    def do_POST(self):
        if not self.is_the_list():
            return self.send(404, {"error": "No such path."})
        try:
            given = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            return self.send(*book(given, self.headers.get("Idempotency-Key")))
        except (KeyError, TypeError, ValueError) as error:
            return self.send(400, {"error": f"A field is missing or malformed: {error}"})

    def do_DELETE(self):
        query = "UPDATE bookings SET cancelled = 1 WHERE reference = ?"
        found = database.execute(query, [self.path.removeprefix("/bookings/")]).rowcount
        self.send(200 if found else 404, {"cancelled": bool(found)})

    def is_the_list(self):
        return self.path.partition("?")[0].rstrip("/") == "/bookings"

    def send(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


HTTPServer(("", 8000), Handler).serve_forever()
