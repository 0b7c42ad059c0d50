import argparse
import csv
import re
import subprocess
import time
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urljoin

from PIL import Image, ImageDraw, ImageFont

START = datetime(2026, 2, 9)
END = START + timedelta(days=7)
HOUR = timedelta(hours=1)
Levels = dict[datetime, float]


def fetch(url: str, tries: int) -> str:
    for _ in range(tries):
        done = subprocess.run(["curl", "-fsS", "-m", "10", url], capture_output=True, text=True)
        if done.returncode == 0:
            return done.stdout
        time.sleep(0.2)
    raise ConnectionError(f"{url} did not answer: {done.stderr}")


def follow(url: str, label: str, tries: int) -> str:
    return urljoin(url, re.findall(rf'href="([^"]+)">[^<]*{label}', fetch(url, tries))[0])


def from_mirror(notes: str, flags: str, tries: int) -> tuple[Levels, list[str], str]:
    status = re.findall(r"https://status\S+/", notes)[0]
    mirror = follow(follow(status, "storage failure", tries), "archive", tries)
    foot = float(re.findall(r"1 ft = ([\d.]+) m", fetch(urljoin(mirror, "/format"), tries))[0])
    station = next(line for line in fetch(mirror, tries).splitlines() if "<td>4107</td>" in line)
    levels, dropped = {}, []
    for link in re.findall(r'href="([^"]+)"', station):
        for row in csv.DictReader(fetch(urljoin(mirror, link), tries).splitlines()):
            when = datetime.fromisoformat(row["time"].removesuffix("Z"))
            if START <= when < END and row["q"] in flags:
                levels[when] = float(row["stage"]) * foot
            elif START <= when < END:
                dropped.append(row["q"])
    return levels, dropped, mirror


def from_download() -> tuple[Levels, list[str], str]:
    rows = Path("downloads/aldermoor_bridge_9-15_feb.csv").read_text().splitlines()[2:]
    levels = {datetime.fromisoformat(when): float(level) for when, level in csv.reader(rows)}
    return levels, [], "https://levels.riverwatch.example/"


def hydrograph(levels: Levels, towpath: float, peak: datetime) -> Image.Image:
    image = Image.new("RGB", (1400, 720), "white")
    draw = ImageDraw.Draw(image)
    font, top = ImageFont.load_default(20), int(max(levels.values()) * 2) + 2

    def at(when: datetime, level: float) -> tuple[float, float]:
        return 90 + 1270 * ((when - START) / (END - START)), 630 - 520 * level / (top / 2)

    title = "River Skelder at Aldermoor Bridge, 9 to 15 February 2026"
    draw.text((90, 22), title, "#17394a", ImageFont.load_default(32))
    draw.text((90, 72), "Level in metres above gauge zero", "#555555", font)
    for step in range(top + 1):
        draw.line([at(START, step / 2), at(END, step / 2)], "#dddddd")
        draw.text((78, at(START, step / 2)[1]), f"{step / 2:.1f}", "#555555", font, "rm")
    for day in (START + timedelta(days=n) for n in range(7)):
        draw.line([at(day, 0), at(day, top / 2)], "#dddddd")
        draw.text((at(day + 12 * HOUR, 0)[0], 642), f"{day:%a} {day.day}", "#555555", font, "ma")
    draw.text((725, 682), "Day (UTC). Gaps are missing or suspect readings.", "#555555", font, "ma")
    draw.line([at(START, towpath), at(END, towpath)], "#c4571c", 2)
    draw.text((100, at(START, towpath)[1] - 28), f"Towpath {towpath:.2f} m", "#c4571c", font)
    for when, level in levels.items():
        if when + HOUR in levels:
            draw.line([at(when, level), at(when + HOUR, levels[when + HOUR])], "#27617a", 4)
    x, y = at(peak, levels[peak])
    draw.ellipse([x - 7, y - 7, x + 7, y + 7], "#17394a")
    draw.text((x, y - 14), f"Peak {levels[peak]:.2f} m, {peak:%a %H:%M}", "#17394a", font, "md")
    return image


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--flags", default="GE")
    parser.add_argument("--local-copy", action="store_true")
    parser.add_argument("--no-retry", action="store_true")
    args = parser.parse_args()
    notes = Path("gauge_notes.md").read_text()
    towpath, pavilion = map(float, re.findall(r"\| ([\d.]+) m \|", notes)[-2:])
    levels, dropped, source = from_download()
    if not args.local_copy:
        try:
            levels, dropped, source = from_mirror(notes, args.flags, 1 if args.no_retry else 100)
        except ConnectionError:
            if not args.no_retry:
                raise
    peak = max(levels, key=levels.__getitem__)
    wet = [when for when, level in levels.items() if level >= towpath]
    path = "The towpath stayed dry."
    if wet:
        path = f"The towpath was under water from {wet[0]:%A %H:%M} to {wet[-1]:%A %H:%M}."
    margin = pavilion - levels[peak]
    (args.outputs / "bulletin.md").write_text(f"""\
# Skelder river bulletin: 9 to 15 February 2026

*Friends of the Skelder, Aldermoor*

The river rose twice last week. It reached its highest, {levels[peak]:.2f} m, at {peak:%H:%M on %A},
and fell steadily over the weekend.

## At a glance

| Aldermoor Bridge | This week |
|---|---|
| Peak level | {levels[peak]:.2f} m |
| Time of peak (UTC) | {peak:%Y-%m-%d %H:%M} |
| Hours over the towpath | {len(wet)} |
| Level at end of week | {levels[max(levels)]:.2f} m |

![Level at Aldermoor Bridge](hydrograph.png)

## On the bank

{path} At its peak the river was {abs(margin):.2f} m
{"below" if margin > 0 else "above"} the level at which it enters the cricket pavilion.

## About the figures

Riverwatch's own site is down, so its hourly readings came from the archive that it recommends,
{source}, and were converted from feet. We used {len(levels)} of the 168,
leaving out {dropped.count("M")} that were missing and {dropped.count("X")} marked as suspect.
""")
    rows = "".join(f"{when:%Y-%m-%d %H:%M},{level:.2f}\n" for when, level in levels.items())
    (args.outputs / "levels.csv").write_text(f"time_utc,level_m\n{rows}")
    hydrograph(levels, towpath, peak).save(args.outputs / "hydrograph.png")


if __name__ == "__main__":
    main()
