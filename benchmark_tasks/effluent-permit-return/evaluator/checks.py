import re
from datetime import date
from zipfile import ZipFile

from lxml import etree

from pytest_agentbench import Trial

RETURN = "run_outputs/return_2026.csv"
BOOK = "run_outputs/workings.xlsx"
REPORT = "run_outputs/board_report.docx"
GOLD = "evaluator/gold_answer_reference.json"
CODES = ["BOD", "TSS", "NH3N", "TP"]
# Published factors from ammonium to nitrogen run from 0.776 to 0.78.
SLACK = {"NH3N": 0.005}
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
NAMES = [r"\bbod|oxygen", r"solids|\btss", "ammoni|nh3", r"phosph|\btp\b"]
PEAK = ["highest", "peak", "maximum", "max", "largest", "biggest", "greatest", "busiest", "wettest"]


def number(value: object) -> float | None:
    if isinstance(value, int | float):
        return value
    found = re.findall(r"[<-]?\d+(?:\.\d+)?", str(value).replace(",", ""))
    assert len(found) < 2 and "<" not in str(found), f"expected a number, but found {value!r}"
    return float(found[0]) if found else None


def column(trial: Trial, title: str, key: str, heading: str) -> list[tuple[str, float | None]]:
    """The dated rows of a sheet, in order of date, each with its value under the heading."""
    sheet = trial.workbook(BOOK).sheet(title)
    assert sheet and not sheet.hidden, f"expected a visible sheet named {title}"
    lines: dict[int, dict] = {}
    for (row, place), cell in sorted(sheet.cells.items()):
        lines.setdefault(row, {})[place] = cell.value
    places, found = None, []
    for line in lines.values():
        names = {
            re.sub(r"(?s)\s*(\(|\bmg/l|\bm[3³]).*", "", str(text).strip().casefold()): place
            for place, text in reversed(line.items())
        }
        if key.casefold() in names and heading.casefold() in names:
            places = names[key.casefold()], names[heading.casefold()]
        elif places:
            when, value = (line.get(place) for place in places)
            if isinstance(when, date):
                when = f"{when:%Y-%m}" if key == "Month" else f"{when:%Y-%m-%d}"
            if re.fullmatch(r"\d{4}(-\d\d){1,2}", str(when).strip()):
                found.append((when.strip(), number(value)))
    assert places, f"expected the headings {key} and {heading} on {title}"
    return sorted(found, key=lambda pair: pair[0])


def compare(found: list, gold: dict, tolerance: float, share: float = 0) -> None:
    assert [when for when, _ in found] == list(gold)
    wrong = {
        when: (value, gold[when])
        for when, value in found
        if (value is None) != (gold[when] is None)
        or (value is not None and abs(value - gold[when]) > tolerance + share * gold[when])
    }
    assert not wrong, f"found and expected: {wrong}"


def samples_match(trial: Trial, *codes: str) -> None:
    for code in codes:
        gold = {day: row[CODES.index(code)] for day, row in trial.json(GOLD)["samples"].items()}
        compare(column(trial, "Samples", "Date", code), gold, 0.006, SLACK.get(code, 0))


def check_bod_and_solids_results(trial: Trial) -> None:
    samples_match(trial, "BOD", "TSS")


def check_ammonia_and_phosphorus_results(trial: Trial) -> None:
    samples_match(trial, "NH3N", "TP")


def check_monthly_volumes(trial: Trial) -> None:
    compare(column(trial, "Flow", "Month", "Volume"), trial.json(GOLD)["volumes"], 5)


def return_matches(trial: Trial, *fields: str) -> None:
    rows = [{key: row[key] for key in ("code", *fields)} for row in trial.json(GOLD)["return"]]
    trial.check("table_match", file=RETURN, rows=rows)


def return_is_near(trial: Trial, tolerance: float, *fields: str) -> None:
    for row in trial.json(GOLD)["return"]:
        trial.check(
            "table_match",
            file=RETURN,
            rows=[{key: row[key] for key in ("code", *fields)}],
            tolerance={key: tolerance + row[key] * SLACK.get(row["code"], 0) for key in fields},
            extra_rows=True,
        )


def check_return_has_the_layout_and_the_new_reference(trial: Trial) -> None:
    header = [name.strip() for name in trial.csv(RETURN)[0]]
    assert header == list(trial.json(GOLD)["return"][0])
    return_matches(trial, "return_ref", "permit")


def check_return_statistics(trial: Trial) -> None:
    return_matches(trial, "results")
    return_is_near(trial, 0.0015, "mean", "maximum")


def check_return_exceedances_and_compliance(trial: Trial) -> None:
    return_matches(trial, "exceedances", "complies")


def check_return_loads(trial: Trial) -> None:
    return_is_near(trial, 0.5, "load_kg")


def check_report_volume_and_load(trial: Trial) -> None:
    gold = trial.json(GOLD)
    values = [
        {"label": "Annual volume", "value": gold["annual_volume"], "tolerance": 15},
        {"label": "Phosphorus load", "value": gold["return"][3]["load_kg"], "tolerance": 1},
    ]
    trial.check("labelled_value", file=REPORT, values=values, other_labels=["highest daily"])


def compliance_rows(trial: Trial) -> list[list[str]]:
    """The determinand, exceedances and verdict in each row of the report's table."""
    assert trial.document(REPORT).format == "docx"
    with ZipFile(trial.path(REPORT)) as archive:
        source = archive.read("word/document.xml")
    for table in etree.fromstring(source, etree.XMLParser(resolve_entities=False)).iter(f"{W}tbl"):
        places, found = [], []
        for row in table.iter(f"{W}tr"):
            texts = ((one.text or "" for one in cell.iter(f"{W}t")) for cell in row.iter(f"{W}tc"))
            cells = ["".join(parts).strip().casefold() for parts in texts]
            if len(places) < 3:
                places = [
                    starts.index(True)
                    for heading in ("determinand", "exceedances", "complied")
                    if any(starts := [cell.startswith(heading) for cell in cells])
                ]
            elif len(cells) > max(places):
                found.append([cells[place] for place in places])
        if found:
            return found
    raise AssertionError("expected a table headed Determinand, Exceedances and Complied")


def check_report_exceedances_and_verdicts(trial: Trial) -> None:
    rows = compliance_rows(trial)
    for name, gold in zip(NAMES, trial.json(GOLD)["return"], strict=True):
        found = [row for row in rows if re.search(name, row[0])]
        assert len(found) == 1, f"expected one row for {gold['code']}"
        _, count, verdict = found[0]
        assert re.findall(r"[a-z]", verdict)[:1] == [gold["complies"].lower()]
        # Phosphorus has no concentration limit, so a dash or a remark is as right as 0.
        if gold["code"] != "TP":
            assert re.findall(r"\d+", count)[:1] == [str(gold["exceedances"])]


def check_report_gives_the_highest_day(trial: Trial) -> None:
    peak = trial.json(GOLD)["highest_day"]
    value = {"label": PEAK, "value": peak["volume"], "tolerance": 1}
    trial.check("labelled_value", file=REPORT, values=[value], other_labels=["phosphorus"])
    pattern = r"29(th)?( of)?[\s-]+Mar|Mar\w*\.?\s+29|2026-03-29|29[/.]0?3[/.]|\b0?3/29/"
    trial.check("regex", file=REPORT, pattern=pattern, ignore_case=True)


def check_workbook_and_report_can_be_read(trial: Trial) -> None:
    trial.check("legible", file=BOOK, keywords=["NH3N", "Volume"])
    trial.check("legible", file=REPORT, keywords=["Annual volume", "Phosphorus load"])
