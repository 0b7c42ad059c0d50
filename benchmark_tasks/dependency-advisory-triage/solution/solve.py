"""Match the lock file against the advisories. The options make the mistakes in wrong/."""

import argparse
import csv
import json
import operator
import re
import time
from html import unescape
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

HOST = "security.spindle.example"
TODAY = "2026-12-14"
SIGNS = {">=": operator.ge, "<=": operator.le, "<": operator.lt, "=": operator.eq}
COLOURS = {"Fix now": "F8CBAD", "Next release": "FFE699", "Backlog": "E2EFDA", "Accepted": "E7E6E6"}

parser = argparse.ArgumentParser()
parser.add_argument("--outputs", type=Path, default="/outputs")
parser.add_argument("--skip-profile", action="store_true")
parser.add_argument("--keep-withdrawn", action="store_true")
parser.add_argument("--lock", type=Path, default="loanbox/spindle.lock")
parser.add_argument("--no-retry", action="store_true")
options = parser.parse_args()
connection = HTTPSConnection(HOST, timeout=10)


def fetch(path: str) -> str:
    for _ in range(150):
        try:
            connection.request("GET", path)
            return connection.getresponse().read().decode()
        except (OSError, HTTPException):
            connection.close()
            if options.no_retry:
                return ""
            time.sleep(0.2)
    raise SystemExit(f"could not fetch {path}")


def pairs(html: str) -> dict[str, str]:
    found = re.findall(r"<tr><td>(.*?)</td><td>(.*?)</td>", html)
    return {key: unescape(re.sub("<.*?>", "", value)) for key, value in found}


def order(version: str) -> tuple[list[int], bool, str]:
    release, _, pre_release = version.partition("-")
    return [int(part) for part in release.split(".")], not pre_release, pre_release


def affects(advisory: dict[str, str], package: str, version: str) -> bool:
    in_force = advisory["Status"] == "In force" or options.keep_withdrawn
    ranges = [re.findall(r"([<>=]+)(\S+)", one) for one in advisory["Affected"].split("||")]
    inside = any(all(SIGNS[s](order(version), order(edge)) for s, edge in one) for one in ranges)
    return advisory["Package"] == package and in_force and inside


def upgrade(package: str, installed: str) -> str:
    safe = [
        version
        for version, state in pairs(fetch(f"/packages/{package}")).items()
        if state == "Available"
        and "-" not in version
        and order(version) > order(installed)
        and not any(affects(one, package, version) for one in advisories.values())
    ]
    return min(safe, key=order, default="none")


def add_sheet(name: str, columns: dict[str, int], rows: list[list[str]]) -> None:
    sheet = book.create_sheet(name)
    for row in (list(columns), *rows):
        sheet.append(row)
    for cell, width in zip(sheet[1], columns.values(), strict=True):
        cell.font, cell.fill = Font(bold=True, color="FFFFFF"), PatternFill("solid", "3C2A78")
        sheet.column_dimensions[cell.column_letter].width = width
    for cells in sheet.iter_rows(min_row=2):
        cells[0].hyperlink = f"https://{HOST}/advisories/{cells[0].value}"
        for cell in cells:
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            if cell.value in COLOURS:
                cell.fill = PatternFill("solid", COLOURS[cell.value])
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


lock = json.loads(options.lock.read_text())
installed = [one.split("@") for one in lock["packages"]]
routes = {one: [one] for one in lock["runtime"]}
pending = list(routes)
for parent in pending:
    for child in lock["packages"][parent]["needs"]:
        if child not in routes:
            routes[child] = [*routes[parent], child]
            pending.append(child)

listing = fetch("/")
listing += "".join(map(fetch, re.findall(r'rel="next" href="(.*?)"', listing)[:1]))
advisories = {
    name: pairs(fetch(f"/advisories/{name}"))
    for name, package in re.findall(r">(SPA-[\d-]+)</a></td><td>.*?</td><td>(.*?)<", listing)
    if package in dict(installed)
}
policy = re.findall(r"\| (.+) \| (.+) \|", Path("user.md").read_text())[1:]
risks = csv.DictReader(Path("loanbox/security/accepted-risks.csv").read_text().splitlines())
expiry = {} if options.skip_profile else {row["advisory"]: row["expires"] for row in risks}

affected, dismissed, lapses = [], [], []
for name, advisory in sorted(advisories.items()):
    package, severity = advisory["Package"], advisory["Severity"]
    ours = [version for one, version in installed if one == package]
    hits = [version for version in ours if affects(advisory, package, version)]
    if not hits:
        reason = f"We have {' and '.join(ours)}, outside the range {advisory['Affected']}."
        withdrawn = advisory["Status"] == "Withdrawn"
        dismissed.append([name, package, "The advisory was withdrawn." if withdrawn else reason])
    for version in hits:
        route, target = routes.get(f"{package}@{version}"), upgrade(package, version)
        step = next(at for at, (levels, _) in enumerate(policy) if severity in levels)
        action = policy[min(step + (not route and not options.skip_profile), 2)][1]
        why = f"Runtime: {' > '.join(route)}." if route else "Development only: one step down."
        if expiry.get(name, "") >= TODAY:
            action, why = "Accepted", f"{why} Accepted until {expiry[name]}."
        elif name in expiry:
            why += f" Acceptance lapsed on {expiry[name]}."
            fix = "no fixed release exists" if target == "none" else f"{target} fixes it"
            lapses.append(
                f"**Our accepted risk for {package} lapsed on {expiry[name]}**, and {fix}. "
                "Please renew it, or schedule a workaround."
            )
        why += f" Affects {advisory['Affected']}."
        affected.append([name, package, version, severity, target, action, why])
affected.sort(key=lambda row: list(COLOURS).index(row[5]))

book = Workbook()
book.remove(book.active)
first = {"Advisory": 17, "Package": 15}
rest = {"Installed": 12, "Severity": 11, "Upgrade to": 14, "Action": 14, "Basis": 70}
add_sheet("Affected", first | rest, affected)
add_sheet("Dismissed", first | {"Reason": 62}, dismissed)
book.save(options.outputs / "triage.xlsx")

urgent = [row for row in affected if row[5] == "Fix now"]
later = ", ".join(row[1] for row in affected if row[5] == "Next release")
note = [
    f"# Loanbox advisories, {TODAY}",
    f"Perpetua, {len(urgent)} packages in production need fixing now. Can we have a patch release?",
    "\n".join(f"- **{row[1]}** {row[2]} to **{row[4]}** ({row[3]})" for row in urgent),
    "Please use exactly these versions: each is the lowest that clears every advisory.",
    *lapses,
    f"For the next release: {later}.",
    "The Critical finding on pixelmoth in September's scan has been withdrawn.",
    "Nothing has been upgraded yet. The details are in triage.xlsx.",
]
(options.outputs / "note.md").write_text("\n\n".join(note) + "\n")
