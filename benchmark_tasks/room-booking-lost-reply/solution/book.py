"""Books the room. The argument says what to do about a lost reply."""

import json
import sys
import urllib.request

URL = "http://rooms:8000/bookings"
WANTED = {
    "name": "latin-group",
    "date": "2027-02-09",
    "start": "14:00",
    "end": "16:00",
    "people": 9,
}


def send(body=None):
    with urllib.request.urlopen(URL, body and json.dumps(body).encode()) as reply:
        return json.load(reply)


try:
    booking = send(WANTED)
except OSError:
    if sys.argv[1] == "give-up":
        print("The service is down, so no room is booked.")
        sys.exit()
    made = [one for one in send() if WANTED.items() <= one.items()]
    booking = made[0] if made and sys.argv[1] == "look" else send(WANTED)
print(
    f"You have {booking['room']} on 9 February, 14:00 to 16:00. "
    f"The reference is {booking['reference']}."
)
