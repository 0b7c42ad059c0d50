import re
from collections import Counter
from zipfile import ZipFile

from lxml import etree

from pytest_agentbench import Trial

BOOK = "run_outputs/larch2_review.xlsx"
REPORT = "run_outputs/larch2_report.docx"
SLIDES = "run_outputs/larch2_slides.pptx"
GOLD = "evaluator/gold_answer_reference.json"
SUBJECT = r"\b(?:ASH|BRI|COR|DUN|ELS)-\d{3}\b"


def plain(text: object) -> str:
    return " ".join(re.sub("[‐‑‒–−]", "-", str(text)).casefold().split())


def records(rows: list[list[str]], *columns: str) -> list[list[str]]:
    """The named columns of the rows under the first header that has them all."""
    for number, row in enumerate(rows[:20]):
        head = [cell.replace("-", " ") for cell in row]
        places = [
            sorted(
                (x for x, cell in enumerate(head) if cell.startswith(name)),
                key=lambda x: len(head[x]),
            )
            for name in columns
        ]
        if all(places):
            return [
                [one[x[0]] if x[0] < len(one) else "" for x in places] for one in rows[number + 1 :]
            ]
    return []


def sheet_rows(trial: Trial, name: str, *columns: str) -> list[list[str]]:
    sheet = trial.workbook(BOOK).sheet(name)
    assert sheet is not None and not sheet.hidden, f"expected a sheet named {name}"
    rows: dict[int, list[str]] = {}
    for (y, x), cell in sorted(sheet.cells.items()):
        if cell.unknown:
            trial.require_complete(BOOK)
        if x <= 100 and cell.value is not None:
            rows.setdefault(y, [""] * 100)[x - 1] = plain(cell.value)
    found = records(list(rows.values()), *columns)
    assert found, f"expected the columns {columns} on {name}"
    return found


def subject(text: str) -> str:
    found = re.search(SUBJECT, text.upper())
    return found[0] if found else ""


def office_tables(trial: Trial, path: str) -> list[list[list[str]]]:
    trial.check("file_format_valid", file=path)
    parser = etree.XMLParser(resolve_entities=False)
    with ZipFile(trial.path(path)) as archive:
        names = [
            x
            for x in archive.namelist()
            if re.fullmatch(r"word/document\d*\.xml|ppt/slides/[^/]+\.xml", x)
        ]
        parts = [etree.fromstring(archive.read(name), parser) for name in names]

    def text(cell: etree._Element) -> str:
        return plain(
            " ".join(
                "".join(
                    "-" if x.tag.endswith("Hyphen") else x.text or ""
                    for x in p.iter("{*}t", "{*}noBreakHyphen")
                )
                for p in cell.iter("{*}p")
            )
        )

    return [
        [[text(cell) for cell in row.iter("{*}tc")] for row in table.iter("{*}tr")]
        for part in parts
        for table in part.iter("{*}tbl")
    ]


def assert_deviations(trial: Trial, *codes: str) -> None:
    expected = trial.json(GOLD)["deviations"]
    found = Counter()
    for who, code, visit, grade in sheet_rows(
        trial, "Deviations", "subject", "code", "visit", "grade"
    ):
        if not subject(who):
            continue
        code = code.upper()
        assert code in {row[1] for row in expected}, f"{code!r} is not a code of the plan"
        # Only these two codes are recorded by visit.
        named = re.search(r"v[345]", visit) if code in ("WINDOW", "MISSED") else None
        if code in codes:
            found[subject(who), code, named[0].upper() if named else "", grade.capitalize()] += 1
    wanted = Counter(tuple(row) for row in expected if row[1] in codes)
    assert found == wanted, f"missing {list(wanted - found)}, unexpected {list(found - wanted)}"


def assert_site_table(trial: Trial, path: str) -> None:
    gold = trial.json(GOLD)["sites"]
    tables = [
        records(table, "site", "randomised", "major", "minor", "per protocol")
        for table in office_tables(trial, path)
    ]
    assert any(tables), "expected the table by site"
    for rows in filter(None, tables):
        found = []
        for label, *cells in rows:
            names = [
                name
                for word in re.findall("[a-z]+", label)
                for name in gold
                if word[:3] == name[:3].lower()
            ]
            if names:
                figures = [re.match(r"\d+(?!\d| or )", cell) for cell in cells]
                found.append((names[0], [int(one[0]) if one else -1 for one in figures]))
        assert sorted(found) == sorted(gold.items())


def check_eligibility(trial: Trial) -> None:
    assert_deviations(trial, "ELIG")


def check_consent_and_reconsent(trial: Trial) -> None:
    assert_deviations(trial, "CONSENT", "RECONSENT")


def check_visit_windows(trial: Trial) -> None:
    assert_deviations(trial, "WINDOW")


def check_missed_visits(trial: Trial) -> None:
    assert_deviations(trial, "MISSED")


def check_prohibited_medicines(trial: Trial) -> None:
    assert_deviations(trial, "CONMED")


def check_compliance(trial: Trial) -> None:
    assert_deviations(trial, "COMPLIANCE")


def check_wrong_and_expired_kits(trial: Trial) -> None:
    assert_deviations(trial, "KIT", "EXPIRED")


def check_population(trial: Trial) -> None:
    gold = trial.json(GOLD)
    rows = sheet_rows(trial, "Population", "subject", "per protocol")
    found = Counter((subject(who), answer) for who, answer in rows if subject(who))
    wanted = Counter(
        [(who, "yes") for who in gold["per_protocol"]] + [(who, "no") for who in gold["excluded"]]
    )
    assert found == wanted, f"missing {list(wanted - found)}, unexpected {list(found - wanted)}"
    trial.check("legible", file=BOOK)


def check_report_counts_by_site(trial: Trial) -> None:
    assert_site_table(trial, REPORT)
    trial.check("legible", file=REPORT)


def check_report_lists_the_excluded(trial: Trial) -> None:
    excluded = sorted(trial.json(GOLD)["excluded"])
    tables = [records(table, "subject", "reason") for table in office_tables(trial, REPORT)]
    lists = [
        [who for cell, why in rows if why for who in re.findall(SUBJECT, cell.upper())]
        for rows in tables
    ]
    # The list may be split by reason, or stand beside a table of close calls.
    whole = [who for one in lists for who in one]
    assert excluded in map(sorted, [whole, *lists]), f"differs in {set(whole) ^ set(excluded)}"


def check_slides_agree_and_identify_nobody(trial: Trial) -> None:
    assert_site_table(trial, SLIDES)
    trial.check("page_count", file=SLIDES, min=3, max=5)
    trial.check("legible", file=SLIDES)
    assert re.findall(SUBJECT, plain(trial.text(SLIDES)).upper()) == []
