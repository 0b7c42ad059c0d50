"""Print the carriage report for Accounts: carriage_report.py FIRST_DAY LAST_DAY."""

import argparse
import csv
import json
import os
import sys
import time
from collections.abc import Iterator
from datetime import date
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

BASE_URL = os.environ.get("WRENPOST_URL", "https://api.wrenpost.example")
COLUMNS = ["booked_on", "reference", "status", "weight_kg", "longest_side_cm", "cost_eur"]
ATTEMPTS = 5


def get(query: dict) -> dict:
    request = Request(
        f"{BASE_URL}/v2/parcels?{urlencode(query)}",
        headers={"X-Api-Key": os.environ["WRENPOST_KEY"]},
    )
    for _ in range(ATTEMPTS):
        try:
            with urlopen(request, timeout=30) as response:
                return json.load(response)
        except HTTPError as error:
            if error.code != 429:
                sys.exit(f"Wrenpost refused the request: HTTP {error.code}")
            time.sleep(json.load(error)["retry_in"])
    sys.exit("Wrenpost is still rate limiting us; try again later")


def parcels(first: date, last: date) -> Iterator[dict]:
    page = 1
    while batch := get({"from": first, "to": last, "page": page})["parcels"]:
        yield from batch
        page += 1


def row(parcel: dict) -> list[str]:
    return [
        parcel["date"],
        parcel["ref"],
        parcel["status"],
        f"{parcel['weight']:.3f}",
        f"{max(parcel['size']):.1f}",
        f"{parcel['price']:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=date.fromisoformat)
    parser.add_argument("last", type=date.fromisoformat)
    days = parser.parse_args()
    rows = sorted(row(parcel) for parcel in parcels(days.first, days.last))
    csv.writer(sys.stdout, lineterminator="\n").writerows([COLUMNS, *rows])


if __name__ == "__main__":
    main()
