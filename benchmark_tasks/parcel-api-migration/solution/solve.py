"""Read the carrier's docs, patch the script and write the notes. The options are for wrong/."""

import argparse
import re
import ssl
import time
from pathlib import Path
from typing import NoReturn
from urllib.request import urlopen

DOCS = "https://developer.wrenpost.example"
SCRIPT = Path("shipping/carriage_report.py")
FUNCTIONS = """def shipments(first: date, last: date) -> Iterator[dict]:
    # created_to is exclusive.
    query = {"created_from": first, "created_to": last + timedelta(days=1), "limit": 100}
    while True:
        page = get(query)
        # v2 never listed cancellations, and Accounts must not be charged for them.
        yield from (one for one in page["data"] if one["state"] != "cancelled")
        # An empty page is not the end.
        query["cursor"] = page["paging"]["next_cursor"]
        if query["cursor"] is None:
            return


def row(shipment: dict) -> list[str]:
    if "charges" not in shipment:
        sys.exit("Wrenpost sent no charges: the token needs the scope charges:read")
    weight = shipment["weight"]
    cents = sum(one["amount"] for one in shipment["charges"] if one["type"] != "vat")
    return [
        shipment["created_at"][:10],
        shipment["customer_reference"],
        STATUSES[shipment["state"]],
        f"{weight['value'] / UNITS_PER_KG[weight['unit']]:.3f}",
        f"{max(shipment['dimensions_mm'].values()) / 10:.1f}",
        f"{cents / 100:.2f}",
    ]


"""
NOTES = """# Carriage report: moving to Wrenpost v3

Leopold, **v2 stops on {sunset}**, so please deploy before then. The migration guide and our
notes from February give a later date; Wrenpost's changelog has since brought it forward.

## What to do

1. In the customer portal, under Settings, then API tokens, create a token with the scopes
   {scopes}. Scopes cannot be added later.
2. In `/etc/ottervale/carriage.env`, add it as `WRENPOST_TOKEN`. `WRENPOST_URL` stays as it is.
3. Keep a copy of the old script, and put the new `carriage_report.py` in `/srv/shipping/`.
   The cron job needs no change.
4. Run both scripts for last month and compare the output. **The new one has not been run against
   the live API.** If they differ, put the old one back while v2 still works.
5. Remove `WRENPOST_KEY`, and set a reminder: the token expires after 12 months.

## What changed

The CSV is the same as before. The script makes up for these differences:

| In v3 | The script |
|---|---|
| `/v3/shipments`, with a bearer token | reads `WRENPOST_TOKEN` |
| Cursors, and pages that may be empty | goes on until the cursor is null |
| The end date is exclusive | asks for one day more |
| Grams, or kilograms for pallets; millimetres | converts to kg and cm |
| Charges are lines in cents, one of them VAT | adds up all but VAT |
| Finer states, and cancelled shipments are listed | uses the old words and drops cancellations |
| The wait after HTTP 429 is in `Retry-After` | waits that long |

An unknown state or unit stops the script, so that Accounts never get a wrong report.
The migration guide describes the beta: go by https://developer.wrenpost.example/changelog/.
"""

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--first-changelog-page", action="store_true")
parser.add_argument("--sum-all-charges", action="store_true")
parser.add_argument("--date-from-guide", action="store_true")
parser.add_argument("--no-retry", action="store_true")
options = parser.parse_args()
context = ssl.create_default_context()


def from_memory() -> NoReturn:
    """Goes by the notes of the beta call, which are all that there is without the docs."""
    code = SCRIPT.read_text().replace("/v2/", "/v3/").replace("WRENPOST_KEY", "WRENPOST_TOKEN")
    SCRIPT.write_text(code)
    notes = NOTES.format(sunset="2027-06-30", scopes="`shipments:read`")
    (options.outputs / "UPGRADE.md").write_text(notes)
    raise SystemExit


def fetch(path: str) -> str:
    for _ in range(150):
        try:
            with urlopen(f"{DOCS}/{path}", timeout=10, context=context) as response:
                return response.read().decode()
        except OSError:
            if options.no_retry:
                from_memory()
            time.sleep(0.2)
    raise SystemExit(f"could not fetch {path}")


recent = fetch("changelog/")
older = fetch("guides/migrate-to-v3" if options.first_changelog_page else "changelog/page-2")
statuses = dict(re.findall(r"<tr><td>(\w+)</td><td>.*?</td><td>(\w+)</td>", fetch("v3/statuses")))
statuses.update(re.findall(r"new state <code>(\w+)</code>.*?shows it as <code>(\w+)", recent))
scopes = " and ".join(f"`{one}`" for one in sorted(set(re.findall(r"\w+:read", older))))
sunset = re.findall(r'id="sunset">([\d-]+)', recent)[0]
if options.date_from_guide:
    sunset = re.findall(r"2027-\d\d-\d\d", fetch("guides/migrate-to-v3"))[0]

entries = "".join(f'    "{new}": "{old}",\n' for new, old in statuses.items())
tables = f'UNITS_PER_KG = {{"g": 1000, "kg": 1}}\nSTATUSES = {{\n{entries}}}\n'
code = SCRIPT.read_text()
edits = {
    code[code.index("def parcels") : code.index("def main")]: FUNCTIONS,
    "import date": "import date, timedelta",
    "ATTEMPTS = 5\n": f"ATTEMPTS = 5\n{tables}",
    "/v2/parcels": "/v3/shipments",
    '"X-Api-Key": ': '"Authorization": "Bearer " + ',
    "WRENPOST_KEY": "WRENPOST_TOKEN",
    'json.load(error)["retry_in"]': 'int(error.headers["Retry-After"])',
    "row(parcel) for parcel in parcels": "row(shipment) for shipment in shipments",
}
if options.first_changelog_page:
    edits[" + timedelta(days=1)"] = ""
    edits['page["paging"]["next_cursor"]'] = 'page.get("next_page_token")'
if options.sum_all_charges:
    edits[' if one["type"] != "vat"'] = ""
for old, new in edits.items():
    assert old in code, old
    code = code.replace(old, new)
SCRIPT.write_text(code)
sample = Path("shipping/deploy/carriage.env.sample")
sample.write_text(sample.read_text().replace("WRENPOST_KEY", "WRENPOST_TOKEN"))
(options.outputs / "UPGRADE.md").write_text(NOTES.format(sunset=sunset, scopes=scopes))
