import json
import re
from functools import cache
from typing import Any

from pytest_agentbench import Trial

NOTES = "run_outputs/UPGRADE.md"
# Notes may name an old date or a needless scope, so long as they set it aside or say whose it is.
SET_ASIDE = (
    r"\b(?:not?|never|was|were|old|only|from|than)\b|n['’]t|without|unne|skip|leave|omit|avoid"
    r"|earl[iy]|later|previous|original|supersed|replac|outdated|out.of.date|stale|wrong|ignor"
    r"|disregard|instead|moved|forward|announc|guide|notes|beta|september|said|~~"
)
CHANGES = (
    r"chang(?:ed|es)\b|/v3/shipments|bearer|cursor|pagina|wrenpost_key|\b(?:grams|cents|vat)\b"
)
HEADER = "booked_on,reference,status,weight_kg,longest_side_cm,cost_eur"
NOVEMBER = ["2026-11-01", "2026-11-30"]
STATUSES = {
    "label_created": "booked",
    "collected": "in_transit",
    "at_depot": "in_transit",
    "out_for_delivery": "in_transit",
    "awaiting_pickup": "in_transit",
    "delivered": "delivered",
    "returned_to_sender": "returned",
    "damaged": "problem",
    "lost": "problem",
}


def shipment(number: int, at: str = "2026-11-12T09:30:00Z", **changes: Any) -> dict[str, Any]:
    return {
        "id": f"shp_{9000 - number}",
        "customer_reference": f"OV-{21000 + number}",
        "created_at": at,
        "state": "delivered",
        "weight": {"value": 1500, "unit": "g"},
        "dimensions_mm": {"length": 300, "width": 200, "height": 100},
        "charges": charges(carriage=600),
    } | changes


def charges(**cents: int) -> list[dict[str, Any]]:
    return [{"type": kind, "amount": amount, "currency": "EUR"} for kind, amount in cents.items()]


def line(number: int, day: str = "2026-11-12", status: str = "delivered") -> str:
    return f"{day},OV-{21000 + number},{status},1.500,30.0,6.00"


MANY = [shipment(number) for number in range(45)]
SCENARIOS = {
    "units": {
        "days": NOVEMBER,
        "shipments": [
            shipment(1, weight={"value": 85, "unit": "g"}, charges=charges(carriage=680, fuel=62)),
            shipment(
                2,
                weight={"value": 212.5, "unit": "kg"},
                dimensions_mm={"length": 1200, "width": 800, "height": 1455},
                charges=charges(carriage=98000, oversize=4500, remote_area=1250, vat=21788),
            ),
            shipment(3, charges=charges(carriage=900, fuel=81, discount=-135, vat=178)),
        ],
    },
    "pages": {"days": NOVEMBER, "shipments": MANY, "empty_page": 2},
    "days": {
        "days": ["2026-12-01", "2026-12-31"],
        "shipments": [
            shipment(1, "2026-11-30T23:59:59Z"),
            shipment(4, "2026-12-01T00:00:00Z"),
            shipment(3, "2026-12-31T23:59:59Z"),
            shipment(2, "2027-01-01T00:00:00Z"),
        ],
    },
    "states": {
        "days": NOVEMBER,
        "shipments": [shipment(n, state=one) for n, one in enumerate([*STATUSES, "cancelled"])],
    },
    "busy": {"days": NOVEMBER, "shipments": MANY, "busy": True},
    "revoked": {"days": NOVEMBER, "shipments": MANY, "revoked": True},
}


@cache
def results(trial: Trial) -> Any:
    trial.path("run_workspace/shipping/carriage_report.py")
    done = trial.run(
        "python3 /evaluator/run_scenarios.py",
        cwd="/workspace/shipping",
        files="evaluator/mock",
        stdin=json.dumps(SCENARIOS),
    )
    try:
        return json.loads(done.stdout)
    except ValueError:
        raise AssertionError(f"the script broke the test run: {done.stderr[-300:]}") from None


def assert_report(trial: Trial, scenario: str, lines: list[str]) -> None:
    result = results(trial)[scenario]
    assert result["status"] == 0, f"expected a report, but got: {result['stderr']}"
    assert result["stdout"].splitlines() == [HEADER, *lines]


def check_units_and_cost_before_vat(trial: Trial) -> None:
    lines = [
        "2026-11-12,OV-21001,delivered,0.085,30.0,7.42",
        "2026-11-12,OV-21002,delivered,212.500,145.5,1037.50",
        "2026-11-12,OV-21003,delivered,1.500,30.0,8.46",
    ]
    assert_report(trial, "units", lines)
    assert "\r" not in results(trial)["units"]["stdout"], "expected today's line endings, not CRLF"


def check_follows_cursors_past_an_empty_page(trial: Trial) -> None:
    assert_report(trial, "pages", [line(number) for number in range(len(MANY))])


def check_includes_the_last_day(trial: Trial) -> None:
    assert_report(trial, "days", [line(4, "2026-12-01"), line(3, "2026-12-31")])


def check_old_status_words_and_no_cancellations(trial: Trial) -> None:
    assert_report(trial, "states", [line(n, status=one) for n, one in enumerate(STATUSES.values())])


def check_waits_out_a_rate_limit_and_stops_when_refused(trial: Trial) -> None:
    assert_report(trial, "busy", [line(number) for number in range(len(MANY))])
    refused = results(trial)["revoked"]
    assert refused["status"] not in (0, None), "expected a non-zero exit status after HTTP 401"
    assert "OV-" not in refused["stdout"], "expected no partial report after HTTP 401"


def notes(trial: Trial) -> str:
    return re.sub(r"[‐‑–]", "-", re.sub(r"[*`]", "", trial.text(NOTES))).lower()


def assert_set_aside(trial: Trial, pattern: str) -> None:
    """A table or a list is read with the paragraph that introduces it."""
    for block in re.split(r"\n\s*\n(?!\s*(?:[|-]|\d+\.))", notes(trial)):
        if found := re.search(pattern, block):
            assert re.search(SET_ASIDE, block), f"expected {found[0]} to be left out or set aside"


def check_notes_give_the_last_day_of_v2(trial: Trial) -> None:
    day = r"\d{4}-\d\d-\d\d"
    firm = re.sub(rf"{day},?\s+or\s+{day}", "", notes(trial))
    assert "2027-02-15" in firm, "expected 2027-02-15, and not as one of several candidates"
    assert_set_aside(trial, "2027-03-31|2027-06-30")


def check_handover_has_the_changes_the_token_and_just_its_scopes(trial: Trial) -> None:
    trial.check("legible", file=NOTES, keywords=["shipments:read", "charges:read"])
    assert_set_aside(trial, "shipments:write")
    assert trial.contains(NOTES, "WRENPOST_TOKEN"), "expected the notes to name WRENPOST_TOKEN"
    assert re.search(CHANGES, notes(trial)), "expected the notes to say what changed"
    sample = trial.text("run_workspace/shipping/deploy/carriage.env.sample", "txt")
    for name in ("WRENPOST_URL", "WRENPOST_TOKEN"):
        assert re.search(rf"{name}\s*=", sample), f"expected {name} in carriage.env.sample"
