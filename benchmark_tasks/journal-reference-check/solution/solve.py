"""Checks each entry against the catalogue, and edits only the runs that are wrong."""

import argparse
import csv
import html
import re
import ssl
import time
import urllib.request
from pathlib import Path

from docx import Document
from docx.text.paragraph import Paragraph

SITE = "https://catalogue.wexcombe.example"
TRUST = ssl.create_default_context()
Record = dict[str, str]


def fetch(path: str, retry: bool = True) -> str:
    deadline = time.monotonic() + 90
    while True:
        try:
            with urllib.request.urlopen(SITE + path, timeout=10, context=TRUST) as answer:
                return html.unescape(answer.read().decode())
        except OSError:
            if not retry:
                return ""
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def record(number: str) -> Record:
    return dict(re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", fetch(f"/record/{number}")))


def replace(entry: Paragraph, old: str, new: str, why: str) -> list[str]:
    if old == new:
        return []
    run = next(run for run in entry.runs if old in run.text)
    run.text = run.text.replace(old, new)
    return [f"'{old}' changed to '{new}': {why}"]


def check_book(entry: Paragraph, editions: list[Record], page: int) -> tuple[Record, list[str]]:
    imprint = entry.runs[-1].text.strip(". ")
    given = next((one for one in editions if one["Imprint"] == imprint), editions[0])
    if page <= int(given["Extent"].split()[0]):
        return given, replace(entry, imprint, given["Imprint"], "the catalogue's imprint.")
    used = next(one for one in editions if page <= int(one["Extent"].split()[0]))
    why = f"the text cites p. {page}, and the edition given has {given['Extent']}."
    return used, replace(entry, imprint, f"{used['Edition']}. {used['Imprint']}", why)


def check_article(entry: Paragraph, found: Record, online: bool) -> list[str]:
    year, pages = re.findall(r"\((\d{4})\): ([\d–]+)", entry.text)[0]
    right = found["Online"][-4:] if online and "Online" in found else found["Printed in"][-5:-1]
    changes = replace(entry, year, right, "the year of the printed issue.")
    changes += replace(entry, pages, found["Pages"], "the catalogue's page range.")
    for number in re.findall(r"/record/(W\d+)", found.get("Related", "")):
        if retracted := re.search(r"retracted .*(\d{4})", record(number)["Note"]):
            entry.add_run(f" [Retracted {retracted[1]}]")
            changes.append(f"Marked as retracted (notice {number}). The text still relies on it.")
    return changes


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--outputs", type=Path, default=Path("/outputs"))
    parser.add_argument("--online-years", action="store_true")
    parser.add_argument("--skip-body", action="store_true")
    parser.add_argument("--no-retry", action="store_true")
    parser.add_argument("--version", default="accepted")
    args = parser.parse_args()

    paper = Document(f"submission/salt_widows_{args.version}.docx")
    text = "" if args.skip_body else "\n".join(one.text for one in paper.paragraphs)
    cited = {int(ref): int(page) for ref, page in re.findall(r"\[(\d+), p\. (\d+)\]", text)}
    titles = re.findall(r'href="/record/(W\d+)">(.*?)</a>', fetch("/authors", not args.no_retry))
    log = [("ref", "record", "change")]
    entries = [one for one in paper.paragraphs if one.style.name == "Reference Entry"]
    for ref, entry in enumerate(entries, 1):
        matches = [record(number) for number, title in titles if title in entry.text]
        if not matches:
            entry.add_run(" [Unverified]")
            log.append((str(ref), "none", "Marked as unverified: it is not in the catalogue."))
            continue
        if "Imprint" in matches[0]:
            found, changes = check_book(entry, matches, cited.get(ref, 0))
        else:
            found, changes = matches[0], check_article(entry, matches[0], args.online_years)
        author = entry.text.split("\t")[1].split(".")[0]
        changes += replace(entry, author, found["Author"], "the catalogue's spelling.")
        log.append((str(ref), found["Record"], " ".join(changes)))
    paper.save(str(args.outputs / "salt_widows_checked.docx"))
    with (args.outputs / "checked.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(log)


if __name__ == "__main__":
    main()
