import argparse
import re
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path
from urllib.request import urlopen

from pypdf import PdfReader

SITE = "https://transits.saltpan-survey.example"
CALENDAR = Path("calendar/kestrel.ics")
Span = tuple[datetime, datetime]


def fetch(page: str, retry: bool) -> str:
    for _ in range(100 if retry else 1):
        try:
            with urlopen(f"{SITE}/{page}", timeout=10) as answer:
                return str(answer.read().decode())
        except OSError:
            time.sleep(0.2)
    if not retry:
        return ""
    raise SystemExit(f"{SITE} did not answer")


def letter(name: str) -> str:
    return " ".join(PdfReader(f"allocation/{name}").pages[0].extract_text().split())


def events() -> list[str]:
    return CALENDAR.read_text().replace("\n ", "").split("BEGIN:VEVENT")[1:]


def busy(offset: timedelta) -> list[Span]:
    spans = []
    for event in events():
        if "STATUS:CANCELLED" not in event:
            start, end = (
                datetime.strptime(stamp, "%Y%m%dT%H%M%S") + offset
                for stamp in re.findall(r"DT(?:START|END)[^:]*:(\d+T\d+)", event)
            )
            weeks = range(52 if "FREQ=WEEKLY" in event else 1)
            spans += [(start + timedelta(weeks=n), end + timedelta(weeks=n)) for n in weeks]
    return spans


def revisions(retry: bool) -> dict[str, tuple[datetime, timedelta]]:
    notices = fetch("notices", retry)
    found = {}
    for notice in reversed(notices.split("<h2>")[1:]):
        if f"{notice.split(',')[0]} is withdrawn" not in notices:
            for name, epoch, days in re.findall(r"(SPS-\w+): T0 = (.+) UTC, P = (\S+) d", notice):
                found[name] = datetime.fromisoformat(epoch), timedelta(days=float(days))
    return found


def book(title: str, block: Span, description: str, retry: bool) -> None:
    start, end = (f"{one:%Y-%m-%dT%H:%M}Z" for one in block)
    command = ["calendar_write", "--input-text", "-", "--output", str(CALENDAR)]
    command += ["--summary", title, "--start", start, "--end", end]
    for _ in range(10):
        failed = subprocess.run(command, input=description, text=True).returncode
        if not retry:
            return
        if not failed and any(title in one and description in one for one in events()):
            return
    raise SystemExit(f"could not book {title}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--skip-notices", action="store_true")
    parser.add_argument("--skip-calendar", action="store_true")
    parser.add_argument("--award-only", action="store_true")
    parser.add_argument("--no-retry", action="store_true")
    args, _ = parser.parse_known_args()
    retry = not args.no_retry
    award, change = letter("26B-014_award_final.pdf"), letter("tac_letter_0918.pdf")
    offset = timedelta(hours=int(re.findall(r"UTC-(\d+)", award)[0]))
    change = "" if args.award_only else change
    moved = re.findall(r"for the night of \w+ (\d+ \w+ \d{4})", change)
    night = (moved or re.findall(r"\d+ October 2026", award))[0]
    dusk, dawn = (
        datetime.strptime(f"{night} {clock}", "%d %B %Y %H:%M") + offset
        for clock in re.findall(r"October 2026 (\S+) (\S+)", award)[0]
    )
    dawn += timedelta(days=1)
    baseline = int(re.findall(r"(\d+) minutes before ingress", award)[0])
    exposures = dict(re.findall(r"expose (SPS-\w+) for (\d+) s", change))
    table = re.findall(r"<td>(.+?)</td><td>(.+?)</td><td>(\d+)</td>", fetch("october", retry))
    revised = {} if args.skip_notices else revisions(retry)
    taken = [] if args.skip_calendar else busy(offset)
    for name, band, seconds in re.findall(r"\d (SPS-\w+) (\w+) (\d+)", award):
        for listed, _, minutes in (row for row in table if row[1] == name):
            mid = datetime.fromisoformat(listed)
            if name in revised:
                epoch, period = revised[name]
                mid = epoch + round((mid - epoch) / period) * period
                mid = (mid + timedelta(seconds=30)).replace(second=0, microsecond=0)
            half = timedelta(minutes=int(minutes) / 2 + baseline)
            start, end = mid - half, mid + half
            if dusk <= start and end <= dawn and all(end <= a or b <= start for a, b in taken):
                taken.append((start, end))
                text = f"Filter {band}. Exposure {exposures.get(name, seconds)} s. "
                text += f"Mid-transit {mid:%H:%M} UTC."
                text += " The time is from the survey's revised ephemeris." * (name in revised)
                book(f"26B-014 {name} transit", (start, end), text, retry)


if __name__ == "__main__":
    main()
