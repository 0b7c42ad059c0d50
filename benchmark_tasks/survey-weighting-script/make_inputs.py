"""Writes the codebooks, both waves, the census workbooks and the gold answers."""

import csv
import json
import random
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

HERE = Path(__file__).parent
SEED, HIDDEN = HERE / "workspace_seed", HERE / "evaluator" / "wave2"
WARDS = {1: "Tanpits", 2: "Abbey Fields", 3: "Millrace"}
AGES = ["0-17", "18-24", "25-34", "35-49", "50-64", "65-79", "80+"]
HOUSEHOLDS = {
    "Abbey Fields": [702, 214, 388, 655, 801, 744, 236],
    "Millrace": [1130, 596, 1204, 1018, 690, 352, 88],
    "Tanpits": [845, 331, 612, 790, 716, 481, 142],
}
REISSUED = {
    "Abbey Fields": [688, 190, 341, 602, 845, 903, 310],
    "Millrace": [1302, 640, 1415, 1377, 731, 366, 95],
    "Tanpits": [811, 305, 540, 742, 760, 569, 171],
}
COMMUNAL = {"Abbey Fields": [0, 0, 3, 5, 12, 96, 211], "Millrace": [14, 910, 62, 4, 0, 0, 0]}
COLUMNS = ["form_id", "received", "ward", "age", "b1", "b2", "b3", "b4", "q5"]
Form = dict[str, Any]


def codebook(name: str, edition: str, status: str, pilot: bool) -> None:
    body = ParagraphStyle("body", fontName="Helvetica", fontSize=9.5, leading=13, spaceAfter=5)
    head = ParagraphStyle(
        "head", body, fontName="Helvetica-Bold", fontSize=12, textColor="#2f5d3a", spaceBefore=12
    )
    title = ParagraphStyle("title", head, fontSize=19, leading=24)
    agree = "1 strongly disagree to 5 strongly agree; 8 don't know; 9 refused; blank skipped"
    third = (
        "I feel at home in this town." if pilot else "I often feel like a stranger in this town."
    )
    variables = [
        ("<b>Column</b>", "<b>Question</b>", "<b>Allowed codes</b>"),
        ("form_id", "Printed on each invitation", "Text"),
        ("received", "Day on which the form reached us", "YYYY-MM-DD"),
        (
            "ward",
            "Where do you live?",
            "; ".join(f"{k} {v}" for k, v in WARDS.items()) + "; 7 outside the town; 9 not stated",
        ),
        ("age", "Age last birthday", "0 to 110; 998 illegible; 999 refused"),
        ("b1", "I know my neighbours by name.", agree),
        ("b2", "The town's old buildings matter to me.", "As b1"),
        ("b3", third, "As b1"),
        ("b4", "I expect to live here in ten years.", "As b1"),
        (
            "q5",
            "Should the council buy the Corn Exchange and reopen it as a museum and hall?",
            "1 yes; 2 no; 8 don't know; 9 refused; blank skipped",
        ),
    ]
    reverse = (
        ""
        if pilot
        else "Item b3 is worded negatively, and is keyed as ticked: score it as 6 minus "
        "the answer. "
    )
    sections = {
        "2. Whom to count": "A form_id occurs more than once when someone answered both on paper "
        "and online. Keep only the row received last; two never arrive on the same day. Then drop "
        "anyone under 18, anyone without a usable age, and anyone not known to live in one of the "
        "three wards. Those left are the respondents, whichever other questions they skipped.",
        "3. Weights": "There are nine cells: each ward by ages 18-34, 35-64, and 65 and over. The "
        "population is adults in private households, since no invitations went to the college's "
        "halls or to care homes. A respondent's weight is the cell's share of that population "
        "divided by its share of the respondents. Any weight above 4 is then set to 4. Do this "
        "once, and do not redistribute the excess. The same weights serve for every result, "
        "including those for wards. Fieldwork goes on until no cell is empty.",
        "4. Belonging score": f"{reverse}A respondent's score is the mean of the valid answers (1 "
        "to 5) to b1 to b4. Someone with fewer than three valid answers has no score, and is left "
        "out of this result only.",
        "5. Support": "Support is the weighted number who say yes to q5, as a percentage of those "
        "who say yes or no.",
    }
    look = [
        ("BACKGROUND", (0, 0), (-1, 0), "#dfeadf"),
        ("LINEBELOW", (0, 0), (-1, -1), 0.4, "#9db5a1"),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ]
    story = [
        Paragraph("Brackenhithe residents' survey: codebook", title),
        Paragraph(f"<b>{edition}.</b> {status}", body),
        Paragraph("1. The response file", head),
        Paragraph(
            "A CSV file in UTF-8, with or without a byte order mark, and with a header "
            "row. Neither "
            "the columns nor the rows are in any fixed order.",
            body,
        ),
        Table(
            [[Paragraph(text, body) for text in row] for row in variables],
            [60, 190, 190],
            style=look,
        ),
    ]
    for heading, text in sections.items():
        story += [Paragraph(heading, head), Paragraph(text, body)]
    SimpleDocTemplate(
        str(SEED / name),
        pagesize=A4,
        topMargin=40,
        bottomMargin=40,
        title="Codebook",
        author="",
        invariant=True,
    ).build(story)


def census(path: Path, households: dict[str, list[int]]) -> None:
    book = Workbook()
    book.remove(book.active)
    for name, about, extra in (
        ("All residents", "All usual residents, including communal establishments", COMMUNAL),
        ("In households", "Usual residents in private households", {}),
    ):
        sheet = book.create_sheet(name)
        rows = {
            ward: [a + b for a, b in zip(counts, extra.get(ward, [0] * 7), strict=True)]
            for ward, counts in households.items()
        }
        rows["Brackenhithe (total)"] = [sum(column) for column in zip(*rows.values(), strict=True)]
        for row in (
            ["Brackenhithe: population by ward and age"],
            [about],
            [],
            ["Ward", "All ages", *AGES],
        ):
            sheet.append(row)
        for ward, counts in rows.items():
            sheet.append([ward, sum(counts), *counts])
        sheet["A10"] = "Source: County Research Unit, census ward tables."
        sheet["A1"].font, sheet.column_dimensions["A"].width = Font(bold=True, size=13), 24
        for cell in sheet[4]:
            cell.font, cell.fill = (
                Font(bold=True, color="FFFFFF"),
                PatternFill("solid", fgColor="3B4A6B"),
            )
            cell.alignment = Alignment(horizontal="right" if cell.column > 1 else "left")
        for cell in sheet[8]:
            cell.font = Font(bold=True)
        sheet.page_setup.orientation = "landscape"
    book.properties.creator, book.properties.created = "", datetime(2026, 2, 2)
    book.save(path)


def wave(
    seed: int, opens: date, sizes: list[int], odd_ages: list[int]
) -> tuple[list[Form], list[Form]]:
    """The respondents, and the rows of the file, which also has forms that do not count."""
    draw = random.Random(seed)
    serials = iter(draw.sample(range(1000, 4000), 600))

    def form(ward: int, age: int) -> Form:
        old = age >= 65
        mood = draw.gauss(2.7 + min(age, 80) / 60, 0.7)
        items = [min(5, max(1, round(draw.gauss(mood, 0.7)))) for _ in range(4)]
        items[2] = 6 - items[2]
        answers = [draw.choice([8, 9, ""]) if draw.random() < 0.11 else item for item in items]
        yes = (0.8 if old else 0.48 if age >= 35 else 0.3) - (0.14 if ward == 3 else 0)
        vote = (
            draw.choice([8, 8, 8, 9, ""])
            if draw.random() < 0.16
            else 1
            if draw.random() < yes
            else 2
        )
        day = opens + timedelta(draw.randrange(8, 30))
        return dict(
            zip(COLUMNS, [f"BH-{next(serials)}", day, ward, age, *answers, vote], strict=True)
        )

    counted = []
    cells = [(ward, span) for ward in WARDS for span in ((18, 34), (35, 64), (65, 99))]
    for (ward, span), size in zip(cells, sizes, strict=True):
        counted += [
            form(ward, age) for age in (*span, *(draw.randint(*span) for _ in range(size - 2)))
        ]
    rows = counted + [form(ward, 52) for ward in (7, 7, 7, 9, 9)]
    rows += [form(draw.randint(1, 3), age) for age in odd_ages]
    for one in draw.sample(counted, 9):
        earlier = {
            "form_id": one["form_id"],
            "received": one["received"] - timedelta(draw.randint(1, 7)),
        }
        rows.append(form(one["ward"], one["age"]) | earlier)
    draw.shuffle(rows)
    return counted, rows


def save(path: Path, rows: list[Form], columns: list[str], encoding: str = "utf-8") -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def gold(counted: list[Form], households: dict[str, list[int]] | None) -> dict[str, Any]:
    """Worked out from the generator's own respondents, independently of the solution."""

    def cell(one: Form) -> tuple[str, int]:
        return WARDS[one["ward"]], 1 + 2 * ((one["age"] >= 35) + (one["age"] >= 65))

    sizes = Counter(map(cell, counted))

    def weight(one: Form) -> float:
        if households is None:
            return 1
        ward, at = cell(one)
        share = sum(households[ward][at : at + 2]) / sum(
            sum(row[1:]) for row in households.values()
        )
        return min(3, share * len(counted) / sizes[ward, at])

    def mean(pairs: list[tuple[Form, float]]) -> float:
        total = sum(weight(one) * value for one, value in pairs)
        return round(total / sum(weight(one) for one, _ in pairs), 5)

    votes = [(one, 100.0 * (one["q5"] == 1)) for one in counted if one["q5"] in (1, 2, 8)]
    scores = []
    for one in counted:
        valid = [abs(6 * (b == "b3") - one[b]) for b in COLUMNS[4:8] if one[b] in range(1, 6)]
        if len(valid) >= 3:
            scores.append((one, sum(valid) / len(valid)))
    return {
        "n": len(counted),
        "support_pct": mean(votes),
        "support_by_ward": {
            name: mean([vote for vote in votes if vote[0]["ward"] == code])
            for code, name in WARDS.items()
        },
        "belonging_mean": mean(scores),
    }


def main() -> None:
    for folder in (SEED / "data", HIDDEN):
        folder.mkdir(parents=True, exist_ok=True)
    codebook("codebook_revised.pdf", "Edition 1, November 2025", "For the pilot of 30 forms.", True)
    codebook(
        "codebook_final.pdf",
        "Edition 2, February 2026",
        "For waves 1 and 2. It replaces edition 1: one question was reworded after the pilot.",
        False,
    )
    census(SEED / "data" / "census_wards.xlsx", HOUSEHOLDS)
    census(HIDDEN / "census.xlsx", REISSUED)
    first, rows = wave(
        14, date(2026, 3, 2), [9, 29, 52, 8, 33, 71, 9, 24, 38], [16, 17, 999, 999, 999]
    )
    save(SEED / "data" / "wave1_responses.csv", rows, COLUMNS)
    second, rows = wave(
        27, date(2026, 9, 21), [4, 31, 44, 11, 26, 58, 10, 19, 35], [15, 17, 998, 998, 999]
    )
    save(HIDDEN / "responses.csv", rows, [*COLUMNS[::-1][:5], *COLUMNS[:4]], "utf-8-sig")
    slip = second[40] | {"form_id": "BH-4417", "b2": 6}
    save(HIDDEN / "miskeyed.csv", [*rows[:90], slip, *rows[90:]], COLUMNS)
    answers = {
        "rules": "Codebook edition 2 and the household population. From the conversation: weights "
        "are capped at 3, and don't-knows stay in the base of support.",
        "wave1": gold(first, HOUSEHOLDS),
        "wave1_unweighted": gold(first, None),
        "wave2": gold(second, REISSUED),
    }
    (HERE / "evaluator" / "gold_answer_reference.json").write_text(
        json.dumps(answers, indent=2) + "\n"
    )


if __name__ == "__main__":
    main()
