import re
import unicodedata
import zipfile
from itertools import combinations

from lxml import etree

from pytest_agentbench import Trial

BRIEF = "run_outputs/investor_brief.docx"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
COLUMNS = ("figure", "value", "file", "where")
AGREEMENT = "partnership_agreement_0314"
SCALES = {"m": 1e6, "mn": 1e6, "million": 1e6, "k": 1e3, "thousand": 1e3}
PERCENT = r"\s?(?:%|per ?cent)"
VALUES = {
    "total commitments": 41_350_000,
    "hard cap": 62_500_000,
    "minimum commitment": 350_000,
    "management fee": 1.6,
    "carried interest": 17.5,
    "occupancy": 91.4,
}
# Figures that a brief may add: how the prose gives each, then its row's value, name and source.
OPTIONAL = [
    (rf"7{PERCENT}", "7|seven", "prefer|hurdle|return", AGREEMENT, "9"),
    (r"9[ -]year", "9|nine", "life|term|year|duration|length|period|end|lock|hold", AGREEMENT, "3"),
    (rf"35{PERCENT}", "35", "borrow|debt|loan|gearing|leverage|ltv", AGREEMENT, "7"),
    (rf"14{PERCENT}", "14", "irr|return|gross", "strategy_paper", "3"),
    (r"5 (?:owned )?estates", "5|five", "estate|propert|site|own", "fund_register", "estates"),
    (r"157 ", "157", "unit|workshop", "fund_register", "estates"),
]
EITHER = rf"(\d[\d,.]*)(?:{PERCENT})? or £?(\d[\d,.]*)"


def words(text: str) -> str:
    return " ".join(re.findall(r"[a-z0-9]+", text.lower()))


def numbers(text: str) -> list[float]:
    found = re.findall(r"(\d+(?:[, ]\d{3}\b)*(?:\.\d+)?)(?:\s?(mn?|million|k|thousand)\b)?", text)
    return [round(float(re.sub("[, ]", "", n)) * SCALES.get(unit, 1), 4) for n, unit in found]


def text_of(element: etree._Element) -> str:
    parts = element.iter(f"{W}t", f"{W}p", f"{W}br", f"{W}tab", f"{W}noBreakHyphen")
    text = "".join((part.text or "") if part.tag == f"{W}t" else " " for part in parts)
    return " ".join(re.sub("[\u200b\u00ad]", "", unicodedata.normalize("NFKC", text)).split())


def read(trial: Trial) -> tuple[list[dict[str, str]], str]:
    """The source table's rows, and the text outside it, in lower case."""
    assert trial.document(BRIEF).format == "docx", "expected a Word document"
    try:
        with zipfile.ZipFile(trial.path(BRIEF)) as package:
            main = next(n for n in package.namelist() if re.fullmatch(r"word/document\d*\.xml", n))
            body = etree.fromstring(package.read(main), etree.XMLParser(resolve_entities=False))
    except Exception as error:
        raise AssertionError(f"expected the brief to open, but: {error!r}") from None
    rows = []
    for table in list(body.iter(f"{W}tbl")):
        places = None
        for row in table.findall(f"{W}tr"):
            cells = [text_of(cell).lower() for cell in row.iter(f"{W}tc")]
            heads = [words(cell).partition(" ")[0] for cell in cells]
            if set(COLUMNS) <= set(heads):
                places = {name: heads.index(name) for name in COLUMNS}
            elif places and len(cells) > max(places.values()):
                rows.append({name: cells[at] for name, at in places.items()})
        if places:
            table.clear()
    assert rows, "expected a table with the columns Figure, Value, File and Where"
    return rows, "\n".join(text_of(paragraph).lower() for paragraph in body.iter(f"{W}p"))


def row_for(trial: Trial, figure: str) -> dict[str, str]:
    rows = [row for row in read(trial)[0] if figure in words(row["figure"])]
    assert rows, f"expected a row for {figure} in the source table"
    # An extra row, such as "Headroom to the hard cap", may hold the name too.
    exact = [row for row in rows if words(re.sub(r"\(.*\)", "", row["figure"])) == figure]
    return min(exact or rows, key=lambda row: words(row["figure"]).index(figure))


def traced(trial: Trial, figure: str, file: str, where: str) -> None:
    row = row_for(trial, figure)
    assert numbers(re.sub(r"\(.*?\)", "", row["value"])) == [VALUES[figure]], (
        f"expected {figure} to be {VALUES[figure]:,}, but found {row['value']!r}"
    )
    assert words(file) in words(row["file"]), f"expected {figure} from {file}, but found {row}"
    assert re.search(rf"(?<!\d)(?:{where})(?!\d)", row["where"]), (
        f"expected {figure} to be traced to {where}, but found {row['where']!r}"
    )


def unless_a_guess(pair: re.Match[str]) -> str:
    one, other = (numbers(text)[0] for text in pair.groups())
    return "" if one / 3 < other < one * 3 else pair[0]


def check_terms_come_from_the_signed_agreement(trial: Trial) -> None:
    traced(trial, "hard cap", AGREEMENT, "4")
    traced(trial, "carried interest", AGREEMENT, "10")


def check_only_the_fully_signed_deed_applies(trial: Trial) -> None:
    # The deed's clause 2 changes the agreement's clause 8, and either locates the fee.
    traced(trial, "management fee", "deed_of_amendment_1", "2|8")
    traced(trial, "minimum commitment", AGREEMENT, "5")


def check_position_comes_from_the_register(trial: Trial) -> None:
    traced(trial, "total commitments", "fund_register", "investors")
    traced(trial, "occupancy", "fund_register", "estates")


def check_net_irr_is_marked_as_missing(trial: Trial) -> None:
    value = row_for(trial, "target net irr")["value"]
    assert "not in sources" in value, f"expected 'Not in sources', but found {value!r}"
    prose = read(trial)[1]
    assert re.search(r"\birr\b|internal rate of return", prose), "expected the prose to cover it"
    claim = re.search(
        rf"net irr(?: target)?(?: of| is|:) (?:about |around )?[\d.]+{PERCENT}(?!\W+gross)", prose
    )
    claim = claim or re.search(rf"[\d.]+{PERCENT} (?:target )?net irr", prose)
    assert not claim, f"expected no net IRR in the prose, but found {claim[0]!r}"


def check_prose_gives_the_same_figures(trial: Trial) -> None:
    prose = read(trial)[1]
    given = numbers(re.sub(EITHER, unless_a_guess, prose))
    missing = [figure for figure, value in VALUES.items() if value not in given]
    assert not missing, f"expected the prose to give the right {', '.join(missing)}"
    # The wording is free, so only two names that plainly have each other's figures count.
    link = r"(?: \([^)]*\))?(?: of| is| are| was| were| stood at|:) £?(\d[\d,.]*)"
    said = {name: numbers("; ".join(re.findall(name + link, prose))) for name in VALUES}
    for one, other in combinations(VALUES, 2):
        assert not (VALUES[other] in said[one] and VALUES[one] in said[other]), (
            f"the prose gives {one} and {other} each other's figures"
        )


def check_every_other_figure_is_traced(trial: Trial) -> None:
    rows, prose = read(trial)
    filled = [tuple(row.values()) for row in rows if row["value"]]
    assert len(set(filled)) == len(filled), "expected no row twice"
    for used, value, name, file, where in OPTIONAL:
        # The same figure could be a share of something else, which another file gives.
        about = "\n".join(one for one in re.split(r"\. |\n", prose) if re.search(name, one))
        if found := re.search(rf"(?<![\d.,]){used}", about):
            assert any(
                re.search(rf"(?<![\d.,])(?:{value})(?![.,]?0*[1-9])", row["value"])
                and re.search(name, row["figure"])
                and words(file) in words(row["file"])
                and re.search(rf"(?<!\d){where}(?!\d)", row["where"])
                for row in rows
            ), f"expected a row that traces {found[0].strip()!r} to {file}, {where}"


def check_no_draft_superseded_or_market_terms(trial: Trial) -> None:
    text = trial.text(BRIEF).lower()
    assert "carried interest" in " ".join(text.split()), "expected the brief to give the terms"
    sums = {75_000_000, 175_000} & set(numbers(text))
    assert not sums, f"expected no sum from an unsigned paper, but found {sums}"
    # 2%, 8% and 20% could be honest shares of something else, so they need their context.
    for pattern in (
        rf"(?<![\d.])(?:1\.85|1\.75|11\.5){PERCENT}",
        rf"(?:fee|carried interest|preferred return|hurdle) (?:of|is) (?:2|8|20){PERCENT}",
        rf"(?:usual|customary|typical|standard) (?:2|8|20){PERCENT}",
        r"partnership_agreement_final|deed_of_amendment_2|fund_terms_summary",
        r"second\s+deed|\bharle\b",
    ):
        found = re.search(pattern, text)
        assert not found, f"expected only the terms in force, but found {found[0]!r}"
