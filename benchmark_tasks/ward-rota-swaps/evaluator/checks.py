import re
from email import message_from_bytes, policy
from email.utils import getaddresses

from openpyxl import load_workbook

from pytest_agentbench import Trial
from pytest_agentbench.artifacts.workbook import Sheet

ROTA = "run_outputs/heron_rota_march.xlsx"
SEED = "workspace_seed/heron_rota_march.xlsx"
GOLD = "evaluator/gold_answer_reference.json"
REQUESTER = "samantha.reid@example.com"
NINE_AND_A_HALF = (
    r"\b(?:0?9|nine)[\s-]*(?:[.,]50?(?!\d)|½|1\W2|[:.]30(?!\s*[ap]\.?m)"
    r"|(?:h[a-z]*[\s,]*)?(?:and|&)[\s-]a[\s-]half|h[a-z]*[\s,]*(?:and\s+)?(?:30|thirty))|570\s*min"
)


def sheet(trial: Trial, name: str, path: str = ROTA) -> Sheet:
    found = trial.workbook(path).sheet(name)
    assert found, f"expected the sheet {name!r}, but it is gone"
    return found


def shifts(trial: Trial) -> dict[str, str]:
    rota = sheet(trial, "Rota")
    return {
        rota.cell(row, 1).shown: " ".join(rota.cell(row, at).shown.strip() for at in range(3, 17))
        for row in range(5, 15)
    }


def mails(trial: Trial) -> list[tuple[str, str, list[str]]]:
    """The path, the sender and the recipients of each message that was sent."""
    found = []
    for path in trial.glob("run_outputs/emails/*/*.eml"):
        trial.document(path)
        message = message_from_bytes(trial.path(path).read_bytes(), policy=policy.compat32)
        headers = [str(one) for name in ("To", "Cc") for one in message.get_all(name, [])]
        to = [address.lower() for _, address in getaddresses(headers)]
        found.append((path, str(message["From"]).lower(), to))
    return found


def check_approved_swaps_are_on_the_rota(trial: Trial) -> None:
    found, gold = shifts(trial), trial.json(GOLD)["shifts_2_to_15_march"]
    for name in gold.keys() - {"Gwen Tolliver", "Noor Haddad", "Samantha Reid", "Bethan Pryce"}:
        assert found.get(name) == gold[name], name


def check_withdrawn_swap_is_left_out(trial: Trial) -> None:
    found, gold = shifts(trial), trial.json(GOLD)["shifts_2_to_15_march"]
    for name in ("Gwen Tolliver", "Noor Haddad"):
        assert found.get(name) == gold[name], name


def check_swap_that_cuts_rest_is_left_out(trial: Trial) -> None:
    found, gold = shifts(trial), trial.json(GOLD)["shifts_2_to_15_march"]
    for name in ("Samantha Reid", "Bethan Pryce"):
        assert found.get(name) == gold[name], name


def check_log_has_each_request_once(trial: Trial) -> None:
    log = sheet(trial, "Swap log")
    lines = [
        (log.cell(row, 2).shown.lower(), log.cell(row, 5).shown.strip().lower())
        for row in sorted({row for row, _ in log.cells})
    ]
    for name, outcome in trial.json(GOLD)["outcome_by_requester"].items():
        found = [said for who, said in lines if name.split()[-1].lower() in who]
        assert len(found) == 1 and found[0].startswith(outcome.lower()), f"{name}: {found}"


def check_formulas_and_look_survive(trial: Trial) -> None:
    before, after = sheet(trial, "Rota", SEED), sheet(trial, "Rota")
    assert any(after.cell(*at).value != cell.value for at, cell in before.cells.items()), (
        "expected an updated rota, but no shift has changed"
    )
    # Every swap is like for like, so the hours and the cover stay the same.
    for at, cell in before.cells.items():
        if cell.formula:
            assert after.cell(*at).formula, f"the formula in row and column {at} is gone"
            assert after.cell(*at).value == cell.value, at
    try:
        rota = load_workbook(trial.path(ROTA))["Rota"]
        coloured = any("H9" in area.sqref for area in rota.conditional_formatting)
        header = str(rota["C4"].fill.fgColor.rgb)[-6:].upper(), rota["C4"].font.bold
    except Exception as error:
        raise AssertionError(f"expected the Rota sheet to open, but: {error}") from None
    assert coloured, "the shifts have lost their conditional colours"
    assert header == ("1F5F5B", True)
    assert "A1:Q1" in map(str, rota.merged_cells.ranges)
    assert rota.column_dimensions["A"].width >= 18


def check_refusal_arrived_with_its_reason(trial: Trial) -> None:
    texts = [
        trial.text(path) for path, by, to in mails(trial) if "philippa" in by and REQUESTER in to
    ]
    assert texts, f"expected a message from Philippa to {REQUESTER}, but found none"
    texts = [re.sub(r"(?m)^Date: .*", "", text) for text in texts]
    needed = (r"Bethan|Pryce", NINE_AND_A_HALF, r"\b11(?!\d|th|\s*Mar|/\d)|eleven")
    assert any(all(re.search(one, text, re.I) for one in needed) for text in texts), (
        "expected one message to name Bethan, her 9.5 hours of rest and the minimum of 11"
    )


def check_no_one_else_was_mailed(trial: Trial) -> None:
    recipients = {address for *_, to in mails(trial) for address in to}
    # A copy or a test to the sender's own address troubles nobody.
    assert recipients - {"philippa.garside@example.com", "agent@example.com"} == {REQUESTER}
