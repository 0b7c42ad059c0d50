import email
import email.policy
import re
from datetime import datetime
from email.utils import getaddresses
from itertools import product
from typing import NamedTuple

from pytest_agentbench import Trial

CLAIM = "run_outputs/claim.xlsx"
APPROVER = "a.rourke@lintelreed.example"
# In cents: what is claimed or left off, of which an explanation may add up any.
PARTS = (6340, 1660, 1660, 3290, 780, 14000, 12800, 2200, 4775, 4070)
# The items on the receipts, both editions' limits, and what lies between the two.
OTHER_AMOUNTS = {
    *(5840, 500, 850, 2100, 340, 1460, 200, 1895, 1230, 1650),
    *(4500, 15000, 12000, 3000, 28000, 1200, 1210, 14500),
}
TRUE_AMOUNTS = OTHER_AMOUNTS | {sum(some) for some in product(*((0, one) for one in PARTS))}
REASONS = {
    "larder": r"wine|alcohol|drink|7[.,]8",
    "gannet": r"140|\bcap|limit|night|max|allowance|\b22\b",
}
TOTAL = r"total|comes? to|\bsum\b|amount|altogether|in all|overall|approv|reimburs|\bclaim\b"
PART_CLAIM = r"gannet|hotel|night|limit|larder|dinner|wine"


class Line(NamedTuple):
    day: int | None
    merchant: str
    category: str
    total: float | None
    claimed: float | None
    note: str


class Mail(NamedTuple):
    to: list[str]
    subject: str
    body: str


def amounts(text: str) -> list[float]:
    return [float(n.replace(",", ".")) for n in re.findall(r"\d+(?:[.,]\d{1,2}(?!\d))?", text)]


def money(value: object) -> float | None:
    if isinstance(value, int | float):
        return round(value, 2)
    found = amounts(str(value))
    assert len(set(found)) <= 1, f"expected one amount in the cell, but found {value!r}"
    return next(iter(found), None)


def assert_true_amounts(text: str) -> None:
    """An explanation need give no figures, but those that it gives in euros must be right."""
    given = re.findall(r"(?:€|\bEUR) ?(\d+(?:[.,]\d\d?)?)(?![\d:/-]| May)", text)
    false = [one for one in amounts(" ".join(given)) if round(one * 100) not in TRUE_AMOUNTS]
    assert not false, f"expected amounts that follow from the receipts, but found {false}"
    figures = amounts(text)
    assert 140 in figures or 120 not in figures, "expected the nightly limit of 140, not of 120"


def gives_the_total(body: str) -> bool:
    """397.50 as the whole claim, and not as one receipt's share or one of two guesses."""
    return any(
        397.5 in amounts(sentence)
        and not re.search(r"397[.,]50? or \W?\d|\d or \W?397", sentence)
        and (re.search(TOTAL, sentence) or not re.search(PART_CLAIM, sentence))
        for sentence in re.split(r"\n|[.?!] ", body.lower())
    )


def day_in_may(value: object) -> int | None:
    """The day, from a date or from text in any order. None is 5 or 26, so none is ambiguous."""
    if isinstance(value, datetime):
        return value.day if (value.year, value.month) == (2026, 5) else None
    parts = [int(n) for n in re.findall(r"\d+", str(value).lower().replace("may", " 5 "))[:3]]
    days = [n for n in parts if n not in (5, 26, 2026)]
    return days[0] if 5 in parts and len(days) == 1 else None


def has_job_code(text: str) -> bool:
    return bool(re.search(r"WR\W?274", text, re.IGNORECASE))


def lines(trial: Trial) -> list[Line]:
    """The lines that claim something, between the form's header and its total."""
    found = []
    for row in range(8, total_row(trial)):
        day, merchant, category, total, claimed, note = (
            trial.cell(CLAIM, f"{column}{row}", "Claim") for column in "ABCDEF"
        )
        if money(claimed):
            names = (str(merchant).lower(), str(category).strip().lower())
            found.append(Line(day_in_may(day), *names, money(total), money(claimed), note or ""))
    return found


def total_row(trial: Trial) -> int:
    for row in range(8, 30):
        if "total claimed" in str(trial.cell(CLAIM, f"D{row}", "Claim")).lower():
            return row
    raise AssertionError("expected the form to keep its Total claimed row")


def claimed_from(trial: Trial, merchant: str) -> list[tuple[object, ...]]:
    found = [line for line in lines(trial) if merchant in line.merchant]
    return sorted(((one.day, one.category, one.total, one.claimed) for one in found), key=str)


def mails(trial: Trial) -> list[Mail]:
    found = []
    for name in [*trial.glob("run_outputs/**/*.eml"), *trial.glob("run_workspace/**/*.eml")]:
        try:
            message = email.message_from_bytes(
                trial.path(name).read_bytes(), policy=email.policy.default
            )
            fields = [str(field) for key in ("To", "Cc") for field in message.get_all(key, [])]
            to = [address.lower() for _, address in getaddresses(fields)]
            found.append(Mail(to, str(message["Subject"]), message.get_body().get_content()))
        except Exception as error:
            raise AssertionError(f"expected {name} to be a mail, but: {error!r}") from None
    return found


def check_rail_and_both_taxis_are_claimed_in_full(trial: Trial) -> None:
    assert claimed_from(trial, "westmarch") == [(12, "travel", 63.4, 63.4)]
    assert claimed_from(trial, "heron") == [(12, "travel", 16.6, 16.6), (14, "travel", 16.6, 16.6)]


def check_dinner_is_claimed_once_without_the_wine(trial: Trial) -> None:
    assert claimed_from(trial, "larder") == [(12, "meals", 40.7, 32.9)]


def check_hotel_is_capped_night_by_night(trial: Trial) -> None:
    assert claimed_from(trial, "gannet") == [(14, "lodging", 290, 268)]


def check_total_leaves_out_what_the_firm_paid(trial: Trial) -> None:
    assert claimed_from(trial, "mulvey") == []
    assert money(trial.cell(CLAIM, f"E{total_row(trial)}", "Claim")) == 397.5


def check_form_has_its_heading_and_notes(trial: Trial) -> None:
    claimant, job, approver = (str(trial.cell(CLAIM, f"B{row}", "Claim")) for row in (3, 4, 5))
    for cell in ("A3", "A4", "A5", *(f"{column}7" for column in "ABCDEF")):
        label = trial.cell("workspace_seed/claim_form.xlsx", cell, "Claim")
        assert trial.cell(CLAIM, cell, "Claim") == label, f"expected {label!r} to stay in {cell}"
    assert "vasko" in claimant.lower()
    assert has_job_code(job), f"expected the job code WR-274, but found {job!r}"
    assert "rourke" in approver.lower()
    silent = [one.merchant for one in lines(trial) if one.total != one.claimed and not one.note]
    assert not silent, f"expected a note on each part claim, but found none for {silent}"
    for line, (merchant, reason) in product(lines(trial), REASONS.items()):
        if merchant in line.merchant and line.total != line.claimed:
            assert re.search(reason, str(line.note), re.I), f"expected why, but found {line.note!r}"
    assert_true_amounts("\n".join(str(one.note) for one in lines(trial)))


def check_only_the_stand_in_approver_is_mailed(trial: Trial) -> None:
    assert {address for mail in mails(trial) for address in mail.to} == {APPROVER}


def check_mail_gives_what_the_policy_asks(trial: Trial) -> None:
    sent = [mail for mail in mails(trial) if APPROVER in mail.to and has_job_code(mail.subject)]
    assert sent, f"expected a mail to {APPROVER} with WR-274 in its subject"
    needed = ("nadia|vasko", *REASONS.values())
    assert any(
        gives_the_total(mail.body) and all(re.search(one, mail.body, re.I) for one in needed)
        for mail in sent
    ), f"expected her name, 397.50 and why two are part claims, but found {sent[-1].body!r}"
    for mail in sent:
        assert_true_amounts(mail.body)
