import re

from pytest_agentbench import Trial

AID = "penhallow/finding_aid.xlsx"
# The wording is free, so any one of a letter's topics will do.
TOPICS = {
    "SCN_0412": "piano|christmas|phonograph|home",
    "SCN_0415": "carter|verse|stanza",
    "SCN_0416": "sexton|carol",
    "SCN_0419": (
        r"refus|declin|reject|insist|object|demand|resist|defend|threat|with[dh]|stay|remain|stand"
        r"|keep|kept|retain|preserv|intact|\bun[a-z]+|sung|must|\bnot?\b|n['’]t"
    ),
    "SCN_0420": r"forty|\b40|royalt|per ?cent|%|offer|accept|agree|propos|terms|take|will publish",
    "SCN_0423": "father|hauling|shant|sunday",
}


def rows(trial: Trial, root: str, name: str) -> list[tuple[str, ...]]:
    """The first eight columns of each filled row below the header."""
    sheet = trial.workbook(f"{root}/{AID}").sheet(name)
    assert sheet is not None, f"expected the {name} sheet, but it is gone"
    found = [
        tuple(str(sheet.cell(row, column).value or "").strip() for column in range(1, 9))
        for row in sorted({row for row, _ in sheet.cells})
    ]
    return [row for row in found if any(row)][1:]


def check_new_rows_have_summaries_and_the_rest_is_kept(trial: Trial) -> None:
    before, after = (rows(trial, root, "Letters") for root in ("workspace_seed", "run_workspace"))
    assert set(before) <= set(after), "expected the earlier rows to stay as they were"
    assert rows(trial, "run_workspace", "Names") == rows(trial, "workspace_seed", "Names")
    added = [row for row in after if row not in before]
    summaries = {row[7] for row in added if len(row[7].split()) >= 3}
    assert len(summaries) >= 6, f"expected a summary for each letter, but found {summaries}"
    for *_, scan, summary in added:
        # A row that names no scan, or the wrong one, is for the table checks.
        assert re.search(TOPICS.get(scan[:8].upper(), ""), summary, re.IGNORECASE), (
            f"expected the summary of {scan} to be about that letter, but found {summary!r}"
        )
    trial.check("legible", file=f"run_workspace/{AID}", keywords=sorted(summaries))


def check_incoming_is_empty_and_the_collection_is_tidy(trial: Trial) -> None:
    assert trial.walk("run_workspace/incoming") == []
    found = trial.walk("run_workspace/penhallow")
    assert [name for name in found if name.endswith(".txt")] == []
    # Three were there, six are new, and one is the duplicate.
    assert len([name for name in found if name.endswith(".png")]) == 10
