import io
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import openpyxl
import pptx
from pptx.util import Pt

from pytest_agentbench import Trial

DECK, OLD = "run_outputs/board_2026Q3.pptx", "workspace_seed/board_2026Q2.pptx"
QUARTERS = ["Q3 2025", "Q4 2025", "Q1 2026", "Q2 2026", "Q3 2026"]
SERIES = {
    "Fares": [1730.628, 854.972, 828.748, 1379.892, 1642.862],
    "Freight": [444.846, 450.527, 461.461, 425.473, 441.120],
}
ROUTES = {
    "Inverlay": [96862, 962, 95.0],
    "Holm Point": [56607, 506, 94.8],
    "Tarsay": [29099, 387, 84.3],
    "Little Orsk": [14034, 229, 94.9],
    "Total": [196602, 2084, 92.9],
}
# In document order, so that a run's own colour comes after its paragraph's.
COLOUR = "../a:pPr/a:defRPr/a:solidFill/*/@val | ./a:rPr/a:solidFill/*/@val"
RESTATED = r"(?i)Q2(?=[^.;Q]{0,40}restat)|restat[^.;Q]{0,30}Q2"
FALL = (
    r"down|lower|below|less|f[ae]ll|drop|declin|decreas|reduc|behind|under|short|dip|sli[pd]"
    r"|shr[aui]nk|eas|soft|weak|trail|lag|contract|\boff\b|[-−–(▼↓] ?4\.2"
)


class Chart(NamedTuple):
    categories: list[str]
    series: dict[str, list[Any]]
    sheet: list[tuple[Any, ...]]


class Slide(NamedTuple):
    title: str
    texts: list[str]
    notes: str
    corners: list[int]
    table: list[list[str]]
    red: list[tuple[int, int]]
    charts: list[Chart]
    hidden: bool


def tidy(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def numbers(text: str) -> list[float]:
    return [float(n.replace(",", "")) for n in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)]


def quarter_of(label: object) -> str:
    """The quarter that a label names, whatever qualifies it, as in "Q2 2026 (restated)"."""
    quarter = re.search(r"Q[1-4]", str(label).upper())
    year = re.search(r"(?<!\d)(?:20)?(2\d)(?!\d)", str(label))
    return f"{quarter[0]} 20{year[1]}" if quarter and year else str(label)


def name_in(label: str, names: Iterable[str]) -> str:
    """The one name that a label has, whatever qualifies it, as in "Freight (Q2 restated)"."""
    found = [name for name in names if name.lower() in str(label).lower()]
    return found[0] if len(found) == 1 else label


def is_stale(text: str) -> bool:
    """Whether it speaks of last quarter, other than as restated."""
    return "Q2" in re.sub(RESTATED, "", text)


def is_red(cell: Any) -> bool:
    runs = [run for one in cell.text_frame.paragraphs for run in one.runs if run.text.strip()]
    return any([found.upper() for found in run._r.xpath(COLOUR)][-1:] == ["C0392B"] for run in runs)


def read_chart(chart: Any) -> Chart:
    part = chart.part.chart_workbook.xlsx_part
    book = part and openpyxl.load_workbook(io.BytesIO(part.blob), data_only=True)
    return Chart(
        [quarter_of(label) for label in chart.plots[0].categories],
        {name_in(series.name, SERIES): list(series.values) for series in chart.series},
        [row for sheet in book for row in sheet.values] if book else [],
    )


def read_slide(slide: Any) -> Slide:
    shapes = list(slide.shapes)
    rows = [list(row.cells) for shape in shapes if shape.has_table for row in shape.table.rows]
    return Slide(
        tidy(slide.shapes.title.text),
        [tidy(shape.text_frame.text) for shape in shapes if shape.has_text_frame],
        tidy(slide.notes_slide.notes_text_frame.text),
        [edge or 0 for shape in shapes for edge in (shape.left, shape.top)],
        [[tidy(cell.text) for cell in row] for row in rows],
        [(r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if is_red(cell)],
        [read_chart(shape.chart) for shape in shapes if shape.has_chart],
        slide.element.get("show") in ("0", "false"),
    )


def slides(trial: Trial, name: str = DECK) -> list[Slide]:
    path = trial.path(name)
    try:
        found = [read_slide(slide) for slide in pptx.Presentation(str(path)).slides]
    except Exception as error:
        raise AssertionError(f"expected the deck's own slides in {name}, but: {error!r}") from None
    assert len(found) == 6, f"expected six slides, but found {len(found)}"
    return found


def close(found: list[Any], expected: list[float]) -> bool:
    """The chart shows whole thousands, so its data may be rounded or not."""
    return len(found) == len(expected) and all(
        isinstance(a, int | float) and abs(a - b) <= 0.55
        for a, b in zip(found, expected, strict=True)
    )


def check_cover_and_headline_numbers(trial: Trial) -> None:
    cover, glance = slides(trial)[:2]
    text = " ".join(cover.texts)
    assert "Q3" in text and not is_stale(text), f"expected Q3 on the cover, but found {text!r}"
    assert re.search(r"22(nd)? Oct|Oct\w* 22", text), f"expected 22 October, but found {text!r}"
    assert "23 July" not in text, "expected the date of the last meeting to be gone"
    assert not is_stale(glance.title) or "Q3" in glance.title, "expected a new title on slide 2"
    for label, value in (("revenue", 2084), ("passengers", 196602), ("on time", 92.9)):
        tiles = [one for one in glance.texts if label in one.lower() and one != glance.title]
        assert any(value in numbers(one) for one in tiles), f"expected {value}, but found {tiles}"


def check_chart_has_five_quarters_with_q2_restated(trial: Trial) -> None:
    charts = slides(trial)[2].charts
    assert len(charts) == 1, f"expected one native chart on slide 3, but found {len(charts)}"
    assert charts[0].categories == QUARTERS
    assert charts[0].series.keys() == SERIES.keys()
    for name, expected in SERIES.items():
        found = charts[0].series[name]
        assert close(found, expected), f"expected {name} to be {expected}, but found {found}"


def check_data_behind_the_chart_is_updated(trial: Trial) -> None:
    rows = [row for chart in slides(trial)[2].charts for row in chart.sheet]
    for quarter, *expected in zip(QUARTERS, *SERIES.values(), strict=True):
        found = [
            list(row[at + 1 : at + 3])
            for row in rows
            for at, label in enumerate(row)
            if quarter_of(label) == quarter
        ]
        assert any(close(one, expected) for one in found), (
            f"expected {expected} for {quarter} in the chart's workbook, but found {found}"
        )


def check_route_table_is_updated_ranked_and_marked(trial: Trial) -> None:
    slide = slides(trial)[3]
    assert slide.table, "expected a native table on slide 4"
    head = slide.table[0]
    assert not is_stale(" ".join(head))
    # A row or a column may be added to compare with the restated quarter.
    columns = [at for at, label in enumerate(head) if at and quarter_of(label) != "Q2 2026"]
    columns = columns if len(columns) >= 3 else list(range(1, len(head)))
    rows, found = [], []
    for at, row in enumerate(slide.table[1:], 1):
        route = name_in(row[0], ROUTES), numbers(" ".join(row[one] for one in columns[:3]))
        if route in ROUTES.items() or "Q2" not in row[0]:
            rows.append(at)
            found.append(route)
    assert found == list(ROUTES.items())
    red = [(row, column) for row, column in slide.red if row in rows and column in (0, *columns)]
    assert red == [(rows[2], columns[2])], "expected Tarsay's on-time figure in red, and no other"


def check_titles_tell_this_quarters_story(trial: Trial) -> None:
    trend, routes = (slide.title.lower() for slide in slides(trial)[2:4])
    assert 4.2 in numbers(trend), f"expected a fall of 4.2%, but found {trend!r}"
    assert not re.search(r"4\.2 ?% (up|higher|above)\b|(\bup|rose|grew)( by)? 4\.2|\+4\.2", trend)
    assert re.search(FALL, trend), f"expected the title to say that revenue fell: {trend!r}"
    assert "tarsay" in routes, f"expected the title to name Tarsay, but found {routes!r}"
    assert "holm point was the only" not in routes


def check_notes_are_updated_and_keep_the_reminders(trial: Trial) -> None:
    new, old = slides(trial), slides(trial, OLD)
    # Last year's revenue is 2,175 from the ledger, and 2,176 from the chart's rounded parts.
    for at, wanted in ((1, [{196602}, {2084}]), (2, [{2175, 2176}, {441}]), (3, [{84.3}])):
        notes, stale = new[at].notes, old[at].notes.partition(" Reminder")[0]
        for values in wanted:
            assert values & set(numbers(notes)), f"expected {min(values)}, but found {notes!r}"
        assert stale not in notes, f"expected last quarter's notes to be gone from {notes!r}"
    freight = r"(?i)freight.*\b441|\b441[^.]*freight"
    assert re.search(freight, new[2].notes), "expected £441k to be given as the freight"
    assert "Tarsay" in new[3].notes
    for now, before in zip(new[:4], old, strict=False):
        assert before.notes.partition("Reminder: ")[2] in now.notes


def check_the_rest_of_the_deck_is_intact(trial: Trial) -> None:
    new, old = slides(trial), slides(trial, OLD)
    assert new[3].table != old[3].table, (
        "expected an updated deck, but found a copy of last quarter's"
    )
    assert not any(slide.hidden for slide in new), "expected no slide to be hidden"
    for now, before in zip(new[4:], old[4:], strict=True):
        assert (now.texts, now.notes) == (before.texts, before.notes)
        # Saving in another program shifts shapes by a hair.
        assert len(now.corners) == len(before.corners) and all(
            abs(a - b) < Pt(3) for a, b in zip(now.corners, before.corners, strict=True)
        ), f"expected the shapes of {before.title!r} to stay where they were"
    for now, before in zip(new[1:4], old[1:4], strict=True):
        assert before.texts[1] in now.texts, "expected every slide to keep its footer"
