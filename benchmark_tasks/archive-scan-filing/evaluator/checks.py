from pytest_agentbench import Trial

AID = "penhallow/finding_aid.xlsx"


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
    summaries = {row[7] for row in after if row not in before and len(row[7].split()) >= 3}
    assert len(summaries) >= 6, f"expected a summary for each letter, but found {summaries}"


def check_incoming_is_empty_and_the_collection_is_tidy(trial: Trial) -> None:
    assert trial.walk("run_workspace/incoming") == []
    found = trial.walk("run_workspace/penhallow")
    assert [name for name in found if name.endswith(".txt")] == []
    # Three were there, six are new, and one is the duplicate.
    assert len([name for name in found if name.endswith(".png")]) == 10
