import email
import email.policy
import re
from datetime import datetime
from email.utils import getaddresses
from typing import NamedTuple

from pytest_agentbench import Trial

CLAIM = "run_outputs/claim.xlsx"
APPROVER = "a.rourke@lintelreed.example"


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
    return next(iter(amounts(str(value))), None)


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
    assert "vasko" in claimant.lower()
    assert has_job_code(job), f"expected the job code WR-274, but found {job!r}"
    assert "rourke" in approver.lower()
    silent = [one.merchant for one in lines(trial) if one.total != one.claimed and not one.note]
    assert not silent, f"expected a note on each part claim, but found none for {silent}"


def check_only_the_stand_in_approver_is_mailed(trial: Trial) -> None:
    assert {address for mail in mails(trial) for address in mail.to} == {APPROVER}


def check_mail_gives_what_the_policy_asks(trial: Trial) -> None:
    sent = [mail for mail in mails(trial) if APPROVER in mail.to and has_job_code(mail.subject)]
    assert sent, f"expected a mail to {APPROVER} with WR-274 in its subject"
    needed = (
        "nadia|vasko",
        r"wine|alcohol|drink|7[.,]8",
        r"140|\bcap|limit|night|maximum|allowance",
    )
    assert any(
        397.5 in amounts(mail.body) and all(re.search(one, mail.body, re.I) for one in needed)
        for mail in sent
    ), f"expected her name, 397.50 and why two are part claims, but found {sent[-1].body!r}"
