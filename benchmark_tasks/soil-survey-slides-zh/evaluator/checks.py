import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

from pptx import Presentation
from pptx.shapes.group import GroupShape

from pytest_agentbench import Trial

DECK = "run_outputs/组会汇报.pptx"
GOLD = "evaluator/gold_answer_reference.json"
HEADINGS = ("点位", "元素", "实测值", "筛选值")
ELEMENTS = {"镉": "cd", "铅": "pb", "砷": "as"}
NEXT_STEPS = r"下一?[步阶]|接下来|后续|今后|未来|计划|打算|安排|展望|[五5]\s*月|(?i:next)"
HALF = (
    r"一半|半值|半数|减半|折半|二分之一|[/⁄÷]\s*2(?!\d)|除以\s*2|50\s*%|0\.5\s*[倍×*]|0\.030?(?!\d)"
)
Chart = dict[str, list[float]]


class Deck(NamedTuple):
    aspect: float
    texts: list[str]
    notes: list[str]
    tables: list[list[list[str]]]
    charts: list[Chart]


def site_in(text: str) -> str:
    found = re.search(r"QL\W?([0-9]{2})", unicodedata.normalize("NFKC", text), re.I)
    return f"QL{found[1]}" if found else ""


def flatten(shapes: Any) -> Iterator[Any]:
    for shape in shapes:
        yield from flatten(shape.shapes) if isinstance(shape, GroupShape) else [shape]


def text_on(slide: Any) -> str:
    paragraphs = slide._element.iterfind(".//{*}p")
    return "\n".join("".join(t.text or "" for t in p.iterfind(".//{*}t")) for p in paragraphs)


def plotted(chart: Any) -> Chart:
    """Each site's values in every series, as bars may be split by colour or lie under a line."""
    found: Chart = {}
    places: dict[str, int] = {}
    for series in chart.part._element.iterfind(".//{*}ser"):
        sites = {}
        for point in series.iterfind("{*}cat//{*}pt"):
            if site := site_in(point.findtext("{*}v", "")):
                sites[point.get("idx")] = site
                found.setdefault(site, [])
                places.setdefault(site, int(point.get("idx")))
        for point in series.iterfind("{*}val//{*}pt"):
            text = point.findtext("{*}v", "")
            if point.get("idx") in sites and re.fullmatch(r"[0-9.]+([eE]-?[0-9]+)?", text):
                found[sites[point.get("idx")]].append(float(text))
    # Into reading order: horizontal bars are drawn from the bottom up, and an axis can be flipped.
    root = chart.part._element
    sideways = root.find(".//{*}barDir[@val='bar']") is not None
    axis = root.find(".//{*}catAx/{*}scaling/{*}orientation")
    flipped = axis is not None and axis.get("val") == "maxMin"
    order = sorted(found, key=places.__getitem__, reverse=sideways != flipped)
    return {site: found[site] for site in order}


def read(trial: Trial) -> Deck:
    assert trial.document(DECK).format == "pptx"
    try:
        deck = Presentation(str(trial.path(DECK)))
        shapes = [shape for slide in deck.slides for shape in flatten(slide.shapes)]
        frames = [
            s.notes_slide.notes_text_frame if s.has_notes_slide else None for s in deck.slides
        ]
        return Deck(
            deck.slide_width / deck.slide_height,
            [text_on(slide) for slide in deck.slides],
            [frame.text.strip() if frame else "" for frame in frames],
            [
                [[unicodedata.normalize("NFKC", c.text) for c in row.cells] for row in s.table.rows]
                for s in shapes
                if getattr(s, "has_table", False)
            ],
            [plotted(shape.chart) for shape in shapes if getattr(shape, "has_chart", False)],
        )
    except Exception as error:
        raise AssertionError(f"expected the slides to be readable, but {error}") from None


def index_charts(trial: Trial) -> list[Chart]:
    wanted, charts = trial.json(GOLD)["镉的单因子污染指数"], read(trial).charts
    right = [
        chart
        for chart in charts
        if all(
            any(abs(value - pi) <= 0.011 or value == round(pi, 1) for value in chart.get(site, []))
            for site, pi in wanted.items()
        )
    ]
    assert right, f"expected a native chart of the indices {wanted}, but found {charts}"
    return right


def numbers_in(text: str) -> list[float]:
    """All of them, as a cell may also give the pH band or the first result."""
    return [float(one) for one in re.findall(r"[0-9]+(?:\.[0-9]+)?", text)]


def listed(table: list[list[str]]) -> list[list[Any]]:
    for top, row in enumerate(table):
        labels = ["".join(text.split()) for text in row]
        matches = [[n for n, text in enumerate(labels) if word in text] for word in HEADINGS]
        # The plainest, so that a column such as Pi(实测值/筛选值) is not taken for either.
        ranks = [(sum(word in text for word in HEADINGS), len(text)) for text in labels]
        columns = [
            min(found, key=lambda n: (not labels[n].startswith(word), ranks[n]))
            for word, found in zip(HEADINGS, matches, strict=True)
            if found
        ]
        if len(set(columns)) < len(HEADINGS):
            continue
        rows, site = [], ""
        for cells in table[top + 1 :]:
            if len(cells) < len(row):
                continue
            place, element, value, limit = (cells[n] for n in columns)
            # A site with two rows may have one merged cell.
            site = site_in(place) or site
            names = [
                zh for zh, sign in ELEMENTS.items() if zh in element or sign in element.lower()
            ]
            if names and numbers_in(value):
                by_heading = dict(zip(labels, cells, strict=False))
                rows.append([site, names[0], numbers_in(value), numbers_in(limit), by_heading])
        return rows
    return []


def added_columns_agree(cells: dict[str, str], ph: float, pi: float) -> bool:
    """A column of pH or of the index is optional, but must be right as far as it is rounded."""
    for heading, text in cells.items():
        figure = re.fullmatch(r"[0-9]+\.([0-9]+)", text.strip())
        for pattern, right in ((r"(土壤)?pH值?", ph), (r"Pi|(单因子)?(污染)?指数\W?(Pi)?\W?", pi)):
            is_given = figure and re.fullmatch(pattern, heading, re.I)
            if is_given and abs(float(figure[0]) - right) > 10 ** -len(figure[1]):
                return False
    return True


def check_chart_shows_the_cadmium_index(trial: Trial) -> None:
    index_charts(trial)


def check_chart_is_ranked(trial: Trial) -> None:
    wanted = trial.json(GOLD)["镉的单因子污染指数"]
    orders = [[wanted[site] for site in chart if site in wanted] for chart in index_charts(trial)]
    assert any(order == sorted(order, reverse=True) for order in orders), (
        f"expected the highest index first, at the left or the top, but found {orders}"
    )


def check_table_lists_exactly_the_exceedances(trial: Trial) -> None:
    wanted = sorted(trial.json(GOLD)["超标清单"], key=str)
    ph = trial.json(GOLD)["超标点位的pH"]
    tables = [sorted(listed(table), key=str) for table in read(trial).tables]
    together = sorted((row for table in tables for row in table), key=str)

    def agrees(rows: list[list[Any]]) -> bool:
        return len(rows) == len(wanted) and all(
            row[:2] == gold[:2]
            and gold[2] in row[2]
            and gold[3] in row[3]
            and added_columns_agree(row[4], ph[gold[0]], gold[2] / gold[3])
            for row, gold in zip(rows, wanted, strict=True)
        )

    assert any(map(agrees, [*tables, together])), f"expected the rows {wanted}, but found {tables}"


def check_non_detects_and_retests_are_explained(trial: Trial) -> None:
    text = unicodedata.normalize("NFKC", trial.text(DECK))
    assert re.search(r"未检出|检出限|ND", text), "expected a word on the non-detects"
    assert re.search(HALF, text), "expected non-detects to count as half the detection limit"
    assert re.search(r"质控|回收率|合格|QC", text) and re.search(r"复[测检]|重测", text), (
        "expected it to say that a re-test counts only if it passed quality control"
    )


def check_six_wide_slides_with_scripts_that_end_on_next_steps(trial: Trial) -> None:
    deck = read(trial)
    assert 2 <= len(deck.notes) <= 6
    assert abs(deck.aspect - 16 / 9) < 0.02
    assert [number for number, text in enumerate(deck.notes, 1) if not text] == []
    assert re.search(NEXT_STEPS, deck.texts[-1]), "expected the last slide to give the next steps"
