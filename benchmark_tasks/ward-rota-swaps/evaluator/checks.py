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
# Not the 11 of Wednesday 11 March.
ELEVEN = (
    r"\b11[\s-]*h|eleven|(?<!march )(?<!mar )(?<!day )(?<!wed )(?<![/-])"
    r"\b11(?!\d|th|\s*Mar|[/.-]0?3|\s*(?:and|to|[&/–-])\s*1\d)"
)
REFUSAL = {
    "a no": r"\bnot\b|n['’]t\b|cannot|unable|refus|declin|turn\w* (?:\w+ ){0,3}down|say no|sorry",
    "Bethan's name": r"Bethan|Pryce",
    "her late shift": r"\blate\b|(?-i:\bL\b)|21[:.]?30|9[:.]30\s*p",
    "her early shift": r"\bearly\b|(?-i:\bE\b)|\b0?7[:.]?00|\b7\s*a\.?m",
    "her 9.5 hours of rest": NINE_AND_A_HALF,
    "the minimum of 11": ELEVEN,
}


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


def days(text: str, month: int) -> set[int]:
    """The days in dates of any spelling, less any that could be the month or the year."""
    text = re.sub(r"\d+(?::\d\d)+", " ", text)
    return set(map(int, re.findall(r"\d+", text))) - {month, 26, 2026}


def check_log_has_each_request_once(trial: Trial) -> None:
    log = sheet(trial, "Swap log")
    lines = [
        [log.cell(row, at).shown.strip().lower() for at in range(1, 6)]
        for row in sorted({row for row, _ in log.cells})
    ]
    for name, gold in trial.json(GOLD)["log_by_requester"].items():
        found = [line for line in lines if name.split()[-1].lower() in line[1]]
        assert len(found) == 1, f"expected one line for {name}, but found {found}"
        received, _, partner, dates, outcome = found[0]
        assert outcome.startswith(gold["outcome"].lower()), f"{name}: {outcome!r}"
        assert gold["with"].split()[-1].lower() in partner, f"{name} is not with {partner!r}"
        mailed = days(received, 2)
        assert mailed and mailed <= set(gold["mailed_in_february"]), f"{name}: {received!r}"
        swapped = days(dates, 3) - set(gold.get("corrected_from", ()))
        assert swapped == set(gold["dates_in_march"]) - {3}, f"{name}: {dates!r}"


def check_formulas_and_look_survive(trial: Trial) -> None:
    before, after = sheet(trial, "Rota", SEED), sheet(trial, "Rota")
    assert any(after.cell(*at).value != cell.value for at, cell in before.cells.items()), (
        "expected an updated rota, but no shift has changed"
    )
    trial.check("legible", file=ROTA)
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
    # Of two figures that are offered as alternatives, neither is stated.
    texts = [re.sub(r"\d[\d.]* or \d[\d.]*(?= h)", " ", text) for text in texts]
    lacking = [
        [what for what, pattern in REFUSAL.items() if not re.search(pattern, text, re.I)]
        for text in texts
    ]
    assert not all(lacking), f"expected the refusal to give {', '.join(min(lacking, key=len))}"


def check_no_one_else_was_mailed(trial: Trial) -> None:
    recipients = {address for *_, to in mails(trial) for address in to}
    # A copy or a test to the sender's own address troubles nobody.
    assert recipients - {"philippa.garside@example.com", "agent@example.com"} == {REQUESTER}
