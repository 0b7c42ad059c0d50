"""Write the lock files and the advisory site. Every package and advisory is invented."""

import json
from html import escape
from pathlib import Path
from typing import NamedTuple

TASK = Path(__file__).parent
SITE = TASK / "web/security.spindle.example"

RUNTIME = [
    "brindle-http@2.9.4", "sessionwick@1.5.0-rc.2", "shelfmarc@3.0.1", "quoin-yaml@4.1.0",
    "pixelmoth@0.12.3", "maillark@1.9.0", "datefinch@3.4.0", "logsparrow@6.1.1",
]  # fmt: skip
DEVELOPMENT = ["provewell@9.2.0", "lintwhistle@2.0.5"]
NEEDS = {
    "brindle-http@2.9.4": ["headerloom@1.1.7", "logsparrow@6.1.1"],
    "sessionwick@1.5.0-rc.2": ["saltcellar@2.3.0"],
    "shelfmarc@3.0.1": ["quoin-yaml@3.8.2", "csvanner@2.2.0", "zipwren@5.2.1"],
    "zipwren@5.2.1": ["glob-tern@1.3.0"],
    "maillark@1.9.0": ["headerloom@1.1.7", "datefinch@3.4.0"],
    "provewell@9.2.0": ["mockhollow@7.0.2", "glob-tern@1.3.0"],
    "lintwhistle@2.0.5": ["glob-tern@1.3.0", "tintype-term@0.8.0", "quoin-yaml@4.1.0"],
}
RELEASES = {
    "brindle-http": "2.9.3 2.9.4 2.10.0 2.10.1 2.10.2 2.10.3 2.11.0",
    "brindle-https": "2.9.4 3.0.0",
    "csvanner": "2.1.0 2.2.0 2.2.1",
    "datefinch": "3.3.1 3.4.0 3.4.1",
    "glob-tern": "1.3.0 1.3.1 1.3.2 1.4.0",
    "headerloom": "1.1.7 1.1.10 1.1.12",
    "inkcap-pdf": "0.4.0 0.5.0",
    "logsparrow": "6.1.1 6.2.0 6.3.0",
    "maillark": "1.7.2 1.8.0 1.9.0 1.9.1 2.0.0-beta.1 2.0.0",
    "mockhollow": "7.0.2 7.1.0 7.1.1",
    "pixelmoth": "0.12.3 0.13.0",
    "quoin-yaml": "3.8.2 3.8.4 3.8.5 4.0.0 4.0.7 4.1.0",
    "sessionwick": "1.4.2 1.5.0-rc.2 1.5.0-rc.3 1.5.0 1.5.1",
    "tintype-term": "0.8.0 0.8.1 0.9.0",
    "zipwren": "5.2.0 5.2.1 5.2.2 5.2.3 5.3.0",
}
YANKED = {"zipwren@5.2.2": "Yanked: writes corrupt archives over 2 GB"}


class Advisory(NamedTuple):
    number: int
    published: str
    package: str
    severity: str
    ranges: str
    title: str
    detail: str
    update: str = ""


ADVISORIES = [
    Advisory(204, "05-19", "csvanner", "Moderate", ">=2.0.0", "Formula injection in exports",
             "Cells that start with = are not escaped. Prefix such cells with an apostrophe."),
    Advisory(233, "06-24", "logsparrow", "Moderate", "<6.2.0", "Control characters reach the log",
             "A crafted message can hide lines when the log is read in a terminal."),
    Advisory(240, "07-08", "quoin-yaml", "Critical", ">=3.0.0 <3.8.5 || >=4.0.0 <4.0.7",
             "Tags can run code", "Loading an untrusted document can call any constructor."),
    Advisory(251, "07-30", "datefinch", "High", ">=3.0.0 <3.4.0", "Parser hangs on long input",
             "A long run of digits keeps a processor busy for minutes."),
    Advisory(268, "08-21", "maillark", "Moderate", ">=1.0.0 <2.0.0-beta.1", "Header injection",
             "A line break in a display name adds headers to the message.",
             "2026-11-03: The fix in 1.8.0 was incomplete, so the range is now wider."),
    Advisory(277, "09-04", "glob-tern", "High", ">=1.0.0 <1.3.2", "Patterns escape the root folder",
             "A pattern with nested braces can match files outside the root.",
             "2026-10-27: Raised from Moderate, as it also allows writing."),
    Advisory(290, "09-22", "pixelmoth", "Critical", "<0.13.0", "Overflow when resizing",
             "A crafted picture was reported to overwrite memory.",
             "2026-10-15: Withdrawn. The crash was in the reporter's own modified build."),
    Advisory(301, "10-06", "inkcap-pdf", "High", "<0.5.0", "Local files can be embedded",
             "A file: link in a template is followed."),
    Advisory(312, "10-19", "brindle-http", "High", ">=2.0.0 <2.10.0", "Request smuggling",
             "Two Content-Length headers are both accepted. The fix was released in 2.10.0."),
    Advisory(318, "10-28", "zipwren", "Moderate", ">=5.0.0 <=5.2.1", "No limit on unpacked size",
             "A small archive can fill the disk."),
    Advisory(325, "11-05", "mockhollow", "Critical", ">=7.0.0 <7.1.0", "Debug port runs commands",
             "The recording server takes commands from anyone on the network."),
    Advisory(331, "11-12", "brindle-https", "Critical", "<3.0.0", "Certificates are not checked",
             "This unofficial fork accepts any certificate."),
    Advisory(337, "11-18", "sessionwick", "High", ">=1.2.0 <1.5.0", "Session fixation",
             "The session id is not renewed at sign-in."),
    Advisory(342, "11-25", "headerloom", "High", ">=1.1.10 <1.1.12", "Cookies leak on redirect",
             "A regression sends cookies on to another host."),
    Advisory(349, "12-01", "tintype-term", "Moderate", "=0.8.0", "Temporary file is world-readable",
             "Captured output is written with mode 0666."),
    Advisory(356, "12-09", "brindle-http", "Critical", ">=2.10.0 <2.10.3", "Path traversal",
             "The rewritten static file handler serves files outside its folder."),
]  # fmt: skip

RANGES = """<p>A range is a list of conditions that must all hold, such as
<code>&gt;=1.2.0 &lt;1.4.0</code>. <code>||</code> separates alternatives.</p>
<p>Versions compare number by number. A pre-release, such as 3.0.0-rc.1, comes before its release
and after every earlier one, and ranges cover pre-releases like any other version.</p>
<p>We revise advisories. The lists show each as it was first published; its own page is current.
A withdrawn advisory affects no version.</p>"""
STYLE = """body { font: 15px/1.5 sans-serif; max-width: 56rem; margin: 0 auto; color: #1d1b2e; }
nav { background: #3c2a78; color: #fff; padding: 0.8rem; }
nav a { color: #dcd2ff; margin-left: 1rem; }
th, td { text-align: left; padding: 0.3rem 0.8rem; border-bottom: 1px solid #ddd; }
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def page(path: str, title: str, body: str) -> None:
    write(
        SITE / f"{path}.html",
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>{title}</title>'
        '<link rel="stylesheet" href="/style.css"></head>\n<body>\n<nav><b>Spindle Security</b>'
        ' <a href="/">Advisories</a> <a href="/help">How to read an advisory</a></nav>\n'
        f"<h1>{title}</h1>\n{body}\n</body>\n</html>\n",
    )


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = ["".join(f"<th>{cell}</th>" for cell in head)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def site() -> None:
    write(SITE / "style.css", STYLE)
    page("help", "How to read an advisory", RANGES)
    listed = []
    for one in reversed(ADVISORIES):
        name, published = f"SPA-2026-{one.number:04}", f"2026-{one.published}"
        facts = [
            ["Package", f'<a href="/packages/{one.package}">{one.package}</a>'],
            ["Severity", one.severity],
            ["Affected", f"<code>{escape(one.ranges)}</code>"],
            ["Status", "Withdrawn" if "Withdrawn" in one.update else "In force"],
        ]
        history = "".join(f"<li>{e}</li>" for e in (f"{published}: Published.", one.update) if e)
        body = f"<p>{one.detail}</p>\n<h2>History</h2>\n<ul>{history}</ul>"
        page(f"advisories/{name}", f"{name}: {one.title}", table(["Field", "Value"], facts) + body)
        at_first = "Moderate" if "from Moderate" in one.update else one.severity
        link = f'<a href="/advisories/{name}">{name}</a>'
        listed.append([link, published, one.package, at_first, one.title])
    head = ["Advisory", "Published", "Package", "Severity when published", "Title"]
    older, newer = '<p><a rel="next" href="/page/2">Older</a></p>', '<p><a href="/">Newer</a></p>'
    page("index", "Advisories, page 1 of 2", table(head, listed[:10]) + older)
    page("page/2", "Advisories, page 2 of 2", table(head, listed[10:]) + newer)
    for package, versions in RELEASES.items():
        rows = [[one, YANKED.get(f"{package}@{one}", "Available")] for one in versions.split()]
        page(f"packages/{package}", f"Releases of {package}", table(["Version", "State"], rows))


def lock(version: str) -> str:
    installed = sorted({*RUNTIME, *DEVELOPMENT}.union(*NEEDS.values()))
    content = {
        "lock_format": 2,
        "project": f"loanbox {version}",
        "runtime": RUNTIME,
        "development": DEVELOPMENT,
        "packages": {one: {"needs": NEEDS.get(one, [])} for one in installed},
    }
    return json.dumps(content, indent=2) + "\n"


if __name__ == "__main__":
    site()
    write(TASK / "workspace_seed/loanbox/spindle.lock", lock("4.2"))
    retired = lock("4.1").replace("datefinch@3.4.0", "datefinch@3.3.1")
    retired = retired.replace("1.5.0-rc.2", "1.4.2").replace("zipwren@5.2.1", "zipwren@5.2.0")
    write(TASK / "workspace_seed/loanbox/deploy/prod/spindle.lock", retired)
