"""Writes the committee's letters, the dome calendar and the survey's site."""

from datetime import datetime, timedelta
from pathlib import Path

from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, HRFlowable, Paragraph, SimpleDocTemplate, Spacer, Table

HERE = Path(__file__).parent
SITE = "web/transits.saltpan-survey.example"
# In priority order: a mid-time in UTC, period in days, minutes in transit, filter, exposure.
TARGETS = {
    "SPS-12b": ("2026-10-14 04:10", 2.218574, 100, "Rc", 45),
    "SPS-21b": ("2026-10-13 06:35", 3.524749, 128, "Ic", 60),
    "SPS-31b": ("2026-10-14 07:50", 1.809886, 80, "Rc", 120),
    "SPS-44b": ("2026-10-14 06:50", 1.306186, 64, "Ic", 75),
    "SPS-63b": ("2026-10-14 10:51", 4.055291, 142, "zs", 180),
    "SPS-7c": ("2026-10-14 10:08", 5.633467, 116, "Ic", 90),
    "SPS-58b": ("2026-10-14 07:04", 0.941452, 42, "zs", 150),
}
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11.5, leading=15, spaceAfter=9)
GRID = [
    ("FONTNAME", (0, 0), (-1, -1), "Times-Roman"),
    ("FONTNAME", (0, 0), (-1, 0), "Times-Bold"),
    ("LINEABOVE", (0, 0), (-1, 1), 0.6, "#14284B"),
    ("LINEBELOW", (0, -1), (-1, -1), 0.6, "#14284B"),
]


def write(name: str, text: str) -> None:
    (HERE / name).parent.mkdir(parents=True, exist_ok=True)
    (HERE / name).write_bytes(text.encode())


def letter(name: str, date: str, parts: list[str | list[list[str]]]) -> None:
    crest = ParagraphStyle("crest", BODY, fontSize=19, leading=24, textColor="#14284B", alignment=1)
    story: list[Flowable] = [
        Paragraph("CINDER MESA OBSERVATORY", crest),
        HRFlowable(width="100%", color="#14284B", spaceAfter=12),
        Paragraph(f"Time Allocation Committee<br/>{date}", BODY),
        Paragraph("Dear Dr Anand-Voss,", BODY),
    ]
    for part in parts:
        if isinstance(part, str):
            story.append(Paragraph(part, BODY))
        else:
            story += [Table(part, style=GRID), Spacer(0, 12)]
    story.append(Paragraph("Clear skies,<br/>Teodor Quillfeather, for the Committee", BODY))
    path = HERE / "workspace_seed/allocation" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    SimpleDocTemplate(str(path), pagesize=LETTER, invariant=1, title="Allocation").build(story)


def letters() -> None:
    targets = [["Priority", "Target", "Filter", "Exposure (s)"]]
    targets += [[str(n), name, t[3], str(t[4])] for n, (name, t) in enumerate(TARGETS.items(), 1)]
    letter(
        "26B-014_award_final.pdf",
        "6 July 2026",
        [
            "<b>Programme 26B-014, Transit timing of short-period planets.</b> We are pleased to "
            "award you these nights on the Kestrel 0.8 m telescope.",
            [
                ["Night of", "From", "Until"],
                ["Monday 12 October 2026", "19:30", "05:00"],
                ["Sunday 22 November 2026", "18:45", "05:30"],
            ],
            "A night is named for the date on which it begins. These times are observatory time, "
            "which is UTC-7 all year. Your approved targets are below; all are high enough "
            "throughout both nights.",
            targets,
            "A transit block runs from 30 minutes before ingress to 30 minutes after egress, and "
            "already allows for slewing and calibration. Use the survey's current ephemeris. "
            "Engineering work in the dome calendar takes precedence over awarded time.",
        ],
    )
    letter(
        "tac_letter_0918.pdf",
        "18 September 2026",
        [
            "<b>Programmes 26B-009 and 26B-014.</b> So that 26B-009 can observe an occultation, "
            "your night of 12 October is exchanged for the night of Tuesday 13 October 2026, with "
            "the same hours.",
            "The new camera saturates sooner than the old one. Please expose SPS-7c for 70 s. "
            "The rest of our letter of 6 July stands.",
        ],
    )


def calendar() -> None:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Cinder Mesa//Dome scheduler//EN"]
    lines += ["X-WR-CALNAME:Kestrel 0.8 m", "X-WR-TIMEZONE:America/Phoenix"]
    lines += ["BEGIN:VTIMEZONE", "TZID:America/Phoenix", "BEGIN:STANDARD"]
    lines += ["DTSTART:19700101T000000", "TZOFFSETFROM:-0700", "TZOFFSETTO:-0700", "TZNAME:MST"]
    lines += ["END:STANDARD", "END:VTIMEZONE"]
    events = [
        ("cryo", "0902T0100", "0902T0130", "Engineering: cryocooler purge", "RRULE:FREQ=WEEKLY"),
        ("visit", "1010T1900", "1010T2130", "Public viewing evening", ""),
        ("occult", "1012T2010", "1013T0240", "26B-009 Centaur occultation", ""),
        ("wash", "1013T1400", "1013T1700", "Engineering: mirror wash", ""),
        ("model", "1014T0300", "1014T0400", "Engineering: pointing model", "STATUS:CANCELLED"),
        ("novae", "1014T1930", "1015T0500", "26B-021 Dwarf nova monitoring", ""),
    ]
    for uid, start, end, title, extra in events:
        lines += ["BEGIN:VEVENT", f"UID:{uid}@cindermesa.example", "DTSTAMP:20260925T160000Z"]
        lines += [f"DTSTART;TZID=America/Phoenix:2026{start}00"]
        lines += [f"DTEND;TZID=America/Phoenix:2026{end}00", f"SUMMARY:{title}", extra]
        lines += ["END:VEVENT"]
    lines += ["END:VCALENDAR"]
    write("workspace_seed/calendar/kestrel.ics", "".join(f"{one}\r\n" for one in lines if one))


def page(name: str, title: str, body: str) -> None:
    write(
        f"{SITE}/{name}.html",
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>\n'
        "<style>body{background:#10151f;color:#dde;font:15px monospace;margin:3em}"
        "a{color:#8cf}td,th{padding:0 1em}</style></head>\n<body>\n"
        '<nav><a href="/">Saltpan Survey</a> | <a href="/october">October</a> | '
        f'<a href="/notices">Notices</a></nav>\n<h1>{title}</h1>\n{body}\n</body>\n</html>\n',
    )


def ephemeris(name: str, shift: int, period: float, orbits: int) -> str:
    mid = datetime.fromisoformat(TARGETS[name][0]) + timedelta(minutes=shift)
    epoch = mid - timedelta(days=period * orbits)
    return f"{name}: T0 = {epoch:%Y-%m-%d %H:%M:%S} UTC, P = {period} d"


def site() -> None:
    page(
        "index",
        "Transit predictions",
        '<p>Predictions for <a href="/october">10 to 17 October 2026</a> are up. Tables are made '
        'once and not regenerated: where a later <a href="/notices">notice</a> gives an '
        "ephemeris, it replaces the table.</p>\n<p>All times are UTC as seen from Earth, and need "
        "no barycentric correction. Duration is from ingress to egress, centred on "
        "mid-transit.</p>",
    )
    rows = []
    for name, (mid, period, minutes, _, _) in TARGETS.items():
        for orbit in range(-6, 7):
            when = datetime.fromisoformat(mid) + timedelta(days=period * orbit)
            if datetime(2026, 10, 10) <= when < datetime(2026, 10, 18):
                cells = f"<td>{when:%Y-%m-%d %H:%M}</td><td>{name}</td><td>{minutes}</td>"
                rows.append(f"<tr>{cells}</tr>\n")
    page(
        "october",
        "10 to 17 October 2026",
        '<p>Made on 1 September 2026. Check the <a href="/notices">notices</a> before you '
        "observe.</p>\n<table>\n<tr><th>Mid-transit (UTC)</th><th>Planet</th>"
        f"<th>Duration (min)</th></tr>\n{''.join(sorted(rows))}</table>",
    )
    notices = [
        "<h2>Notice 44, 5 October</h2>\n<p>Notice 41 is withdrawn. The camera's clock was wrong "
        "that night, and the tabulated times stand.</p>",
        "<h2>Notice 43, 2 October</h2>\n<p>Four new light curves show SPS-12b arriving late. Its "
        "duration is unchanged. Mid-transits fall at T0 plus a whole number of periods.</p>\n"
        f"<pre>{ephemeris('SPS-12b', 38, 2.218791, 7)}</pre>",
        "<h2>Notice 42, 24 September</h2>\n<p>SPS-19b is an eclipsing binary, and has been "
        "dropped from the survey.</p>",
        "<h2>Notice 41, 19 September</h2>\n<p>One new light curve has SPS-7c early.</p>\n"
        f"<pre>{ephemeris('SPS-7c', -9, 5.633401, 5)}</pre>",
    ]
    page("notices", "Notices to observers", "\n".join(notices))


if __name__ == "__main__":
    letters()
    calendar()
    site()
