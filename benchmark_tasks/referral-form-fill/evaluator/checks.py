import re
from collections.abc import Iterator
from contextlib import contextmanager

from pypdf import PdfReader

from pytest_agentbench import Trial

REFERRAL = "run_outputs/ellery_referral.pdf"


@contextmanager
def opened(trial: Trial) -> Iterator[PdfReader]:
    trial.document(REFERRAL)
    try:
        yield PdfReader(trial.path(REFERRAL))
    except Exception as error:
        raise AssertionError(f"expected a readable PDF form, but: {error!r}") from None


def boxes(trial: Trial, *names: str) -> list[str]:
    """The boxes' values in lower case. Libraries store one on the widget or on its parent."""
    stored, marked = {}, {}
    with opened(trial) as reader:
        for reference in reader.pages[0].annotations or []:
            widget = reference.get_object()
            parent = widget["/Parent"] if "/Parent" in widget else {}  # noqa: SIM401
            name = str(widget.get("/T") or parent.get("/T"))
            value = next((one["/V"] for one in (widget, parent) if "/V" in one), "")
            stored[name] = str(value).removeprefix("/")
            if "/AS" in widget and widget["/AS"] != "/Off":
                marked.setdefault(name, set()).add(str(widget["/AS"]).removeprefix("/"))
    stored |= {name: " and ".join(sorted(states)) for name, states in marked.items()}
    assert stored.keys() >= set(names), "expected the fillable form on the first page"
    return [stored[name].strip().lower() for name in names]


def figure(text: str) -> float | None:
    assert not re.search(r"\bor\s+\d|^[\d.]+\s*[/;-]\s*[\d.]+$", text), (
        f"expected one figure: {text}"
    )
    found = re.search(r"\d+(?:[.,]\d+)?", text)
    return float(found[0].replace(",", ".")) if found else None


def day(text: str) -> list[float]:
    assert not re.search(r"\bor\s+\d", text), f"expected one date: {text}"
    return [float(part) for part in re.findall(r"\d+", text)[:3]]


def check_the_right_margaret_ellery(trial: Trial) -> None:
    surname, forenames, born, number = boxes(trial, "surname", "forenames", "dob", "hospital_no")
    assert (surname, forenames.split()) == ("ellery", ["margaret", "anne"])
    assert day(born) == [23, 9, 1957]
    assert "20417" in number
    assert figure(*boxes(trial, "weight")) == 68.5


def check_results_are_the_amended_ones(trial: Trial) -> None:
    assert list(map(figure, boxes(trial, "hb", "ferritin", "tsat"))) == [96, 7, 8]
    collected, report = boxes(trial, "collected", "report_no")
    assert day(collected) == [11, 5, 2026]
    assert "5108a" in report


def check_indication_and_priority(trial: Trial) -> None:
    reasons = ("not_tolerated", "no_response", "malabsorption", "surgery")
    states = zip(reasons, boxes(trial, *reasons), strict=True)
    assert [reason for reason, state in states if state not in ("", "off")] == ["not_tolerated"]
    assert boxes(trial, "priority") == ["urgent"]


def check_what_changed_since_the_letter(trial: Trial) -> None:
    assert boxes(trial, "site", "transport") == ["ferrybank", "yes"]
    allergies, doctor = boxes(trial, "allergies", "gp")
    assert "trimethoprim" in allergies and "penicillin" not in allergies
    if re.search(r"ferrous|\biron", allergies):
        assert re.search(r"tolera|side.effect|no[tn]\b.*allerg", allergies), (
            "the side effects of her iron tablets are entered as allergies"
        )
    assert "achterberg" in doctor


def check_only_the_amended_report_is_attached(trial: Trial) -> None:
    with opened(trial) as reader:
        count, embedded = len(reader.pages), list(reader.attachments)
        text = "".join(reader.pages[-1].extract_text().split())
    assert (count, embedded) == (2, [])
    assert all(part in text for part in ("WENDLEVALEPATHOLOGY", "Report:B26-5108A", "Platelets388"))


def check_still_fillable_and_ready_to_sign(trial: Trial) -> None:
    with opened(trial) as reader:
        fields = {name.rpartition(".")[2] for name in reader.get_fields() or {}}
    assert fields >= {"surname", "hb", "signature"}, "the PDF no longer lists its form's fields"
    assert "orchard bank" in boxes(trial, "practice")[0]
    assert boxes(trial, "signature", "signed_on", "triaged_by", "dose") == [""] * 4
    trial.check("legible", file=REFERRAL)
