"""Writes the recorded sites, the mid-week download and the expected readings."""

import math
from datetime import datetime, timedelta
from pathlib import Path

HERE = Path(__file__).parent
MIRROR = "hydro.fenwick-college.example"
MONDAY = datetime(2026, 2, 9)
FOOT = 0.3048
# Hours from Monday 00:00.
SUSPECT = {137: 12.41, 138: 13.06, 139: 9.77}
MISSING = {20, 21, 22, 23}
ESTIMATED = {104, 105, 106}


def write(name: str, text: str) -> None:
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def page(name: str, site: str, title: str, body: str) -> None:
    write(
        f"web/{name}",
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>\n'
        "<style>body{font:16px Georgia,serif;max-width:44em;margin:2em auto}"
        "td,th{padding:.2em .8em;text-align:left}header{border-bottom:3px solid #27617a}</style>"
        f'</head>\n<body>\n<header><a href="/">{site}</a></header>\n<h1>{title}</h1>\n{body}\n'
        "</body>\n</html>\n",
    )


def level(hour: int) -> float:
    def wave(start: float, rise: float, height: float) -> float:
        x = max(hour - start, 0) / rise
        return height * (x * math.exp(1 - x)) ** 3

    base = 0.82 + 0.3 / (1 + math.exp((100 - hour) / 9))
    return base + wave(28, 19, 1.12) + wave(79, 20, 1.91) + (0.03 if hour == 99 else 0)


def reading(hour: int, gauge: str) -> tuple[float, str]:
    if gauge == "SK06":
        return round((0.4 + 0.62 * level(hour - 1)) / FOOT, 2), "G"
    if hour in MISSING:
        return -999.0, "M"
    if hour in SUSPECT:
        return SUSPECT[hour], "X"
    return round(level(hour) / FOOT, 2), "E" if hour in ESTIMATED else "G"


def stamp(hour: int) -> datetime:
    return MONDAY + timedelta(hours=hour)


def riverwatch() -> None:
    for name in ("index.html", "stations/4107.html"):
        page(
            f"levels.riverwatch.example/{name}",
            "Riverwatch",
            "Down for maintenance",
            "<p>Levels and downloads are unavailable. See our "
            '<a href="https://status.riverwatch.example/">status page</a>.</p>',
        )
    page(
        "status.riverwatch.example/index.html",
        "Riverwatch status",
        "Service status, 16 February 2026",
        "<table>\n<tr><td>Gauge telemetry</td><td>Working</td></tr>\n"
        "<tr><td>Levels website and downloads</td><td>Down</td></tr>\n"
        "<tr><td>Feed to partners</td><td>Working</td></tr>\n</table>\n<h2>Incidents</h2>\n<ul>\n"
        '<li><a href="/incidents/storage">13 February: storage failure</a> (open)</li>\n'
        "<li>6 January: slow charts (resolved the same day)</li>\n</ul>",
    )
    page(
        "status.riverwatch.example/incidents/storage.html",
        "Riverwatch status",
        "Storage failure",
        "<p><b>16 February, 08:10.</b> The rebuild will take until at least 23 February. Meanwhile "
        f'the <a href="https://{MIRROR}/">Fenwick College hydrology archive</a> carries our '
        "checked readings for the Skelder. It has its own station codes and conventions, and is "
        "struggling with the extra visitors, so try again if it drops you.</p>\n"
        "<p><b>13 February, 11:45.</b> We expect to be back within hours.</p>",
    )


def mirror() -> None:
    site = "Fenwick College hydrology archive"
    gauges = {"SK06": ("Aldermoor Weir", 4170), "SK07": ("Aldermoor Bridge", 4107)}
    weeks = {"2026-02-08": range(-24, 144), "2026-02-15": range(144, 175)}
    rows = ""
    for code, (name, number) in gauges.items():
        links = []
        for sunday, hours in weeks.items():
            lines = ["time,stage,q"]
            for hour in hours:
                stage, flag = reading(hour, code)
                lines.append(f"{stamp(hour):%Y-%m-%dT%H:%MZ},{stage:.2f},{flag}")
            write(f"web/{MIRROR}/data/{code}_{sunday}.csv", "\n".join(lines) + "\n")
            links.append(f'<a href="/data/{code}_{sunday}.csv">{sunday}</a>')
        rows += f"<tr><td>{code}</td><td>{name}</td><td>{number}</td>"
        rows += f"<td>{', '.join(links)}</td></tr>\n"
    page(
        f"{MIRROR}/index.html",
        site,
        "River Skelder: recent stage records",
        '<p>Please read <a href="/format">about the files</a> before using them.</p>\n<table>\n'
        "<tr><th>Code</th><th>Gauge</th><th>Riverwatch no.</th><th>Week beginning</th></tr>\n"
        f"{rows}</table>\n<p>Last updated 16 February 2026, 06:20 UTC.</p>",
    )
    page(
        f"{MIRROR}/format.html",
        site,
        "About the files",
        "<p>Each file runs from Sunday to Saturday. Times are UTC. To match our ledgers, which go "
        "back to 1911, <code>stage</code> is in decimal feet (1 ft = 0.3048 m) above the same "
        "gauge zero that Riverwatch uses.</p>\n<table>\n<tr><th>q</th><th>Meaning</th></tr>\n"
        "<tr><td>G</td><td>Good</td></tr>\n"
        "<tr><td>E</td><td>Estimated by Riverwatch from the backup sensor</td></tr>\n"
        "<tr><td>X</td><td>Suspect, as when debris lodges under the sensor</td></tr>\n"
        "<tr><td>M</td><td>Missing; the stage is given as -999</td></tr>\n</table>",
    )


def local_files() -> None:
    early = "".join(f"{stamp(h):%Y-%m-%d %H:%M},{level(h) + 0.06:.2f}\n" for h in range(82))
    write(
        "workspace_seed/downloads/aldermoor_bridge_9-15_feb.csv",
        f"# Riverwatch 4107, provisional, exported 2026-02-12 09:14\ntime_utc,level_m\n{early}",
    )
    usable = [hour for hour in range(168) if reading(hour, "SK07")[1] in "GE"]
    rows = "".join(
        f"{stamp(h):%Y-%m-%d %H:%M},{reading(h, 'SK07')[0] * FOOT:.4f}\n" for h in usable
    )
    write("evaluator/gold_levels.csv", f"time_utc,level_m\n{rows}")


if __name__ == "__main__":
    riverwatch()
    mirror()
    local_files()
