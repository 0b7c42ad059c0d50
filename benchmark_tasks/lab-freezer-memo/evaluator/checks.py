import re

from docx import Document

MEMO = "run_outputs/freezer_memo.docx"
MODELS = {"boreal": "boreal|ashby", "glacia": "glacia|calder", "tundra": "tundra|northmere"}
VERDICT = r"qualif|eligib|complian|(?:meets?|met) (?:all |our |the )*req|requirements met"


def tables(trial):
    """Each table's rows, as lists of cells in lower case."""
    path = trial.path(MEMO)
    try:
        return [
            [[cell.text.strip().lower() for cell in row.cells] for row in table.rows]
            for table in Document(str(path)).tables
            if table.rows
        ]
    except Exception as error:
        raise AssertionError(f"expected the memo to open in Word, but: {error}") from None


def verdicts(trial):
    """What any row or column on meeting the requirements says of each model."""
    for table in tables(trial):
        for heads, *rows in (table, list(zip(*table, strict=False))):
            for row in rows:
                named = [one for one, names in MODELS.items() if re.search(names, row[0])]
                for head, cell in zip(heads, row, strict=False):
                    if len(named) == 1 and re.match(VERDICT, head):
                        yield named[0], cell


def check_recommends_the_boreal(trial):
    lines = [line.strip().lower() for line in trial.text(MEMO).splitlines()]
    decision = next((line for line in lines if line.startswith("recommendation:")), None)
    assert decision, "expected a line that starts with 'Recommendation:', but found none"
    named = [model for model in ("boreal", "glacia", "tundra") if model in decision]
    assert named == ["boreal"]
    above = " ".join(lines[: lines.index(decision)])
    assert not re.search("14,?400|15,?870", above), "expected the decision before the comparison"


def check_tundra_is_too_wide_for_the_measured_door(trial):
    trial.check("contain", file=MEMO, keywords=[915, 860])
    door = r"(?:door(?:way)?(?: (?:to|of) (?:room )?b14)?|limit) (?:is|of|measures) (?:only )?915"
    pattern = rf"{door}|915 ?mm (?:door|limit)"
    trial.check("regex", file=MEMO, pattern=pattern, ignore_case=True, absent=True)
    for model, verdict in verdicts(trial):
        wrong = r"yes\W*$" if model == "tundra" else r"no\W*$"
        assert not re.match(wrong, verdict), f"the table says {verdict!r} of the {model}"


def check_a_legible_table_compares_the_freezers(trial):
    trial.check("legible", file=MEMO)
    texts = [[" ".join(row) for row in table] for table in tables(trial)]
    for rows in texts:
        named = [row for row in rows if re.search("|".join(MODELS.values()), row)]
        assert len(set(named)) == len(named), "expected no freezer's row twice"
    assert any(
        all(re.search(names, " ".join(rows)) for names in MODELS.values()) for rows in texts
    ), "expected a table that compares all three, as user.md asks"


def check_at_most_350_words(trial):
    words = sum(any(map(str.isalnum, word)) for word in trial.text(MEMO).split())
    assert 0 < words <= 350
