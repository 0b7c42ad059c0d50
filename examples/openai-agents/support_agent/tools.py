"""The agent's tools. The shop's records are files in the working directory."""

import json
from pathlib import Path
from typing import Any

from agents import function_tool

RETURN_DAYS = 30


def _order(order_id: str) -> dict[str, Any]:
    return json.loads(Path("orders.json").read_text())[order_id]


@function_tool
def lookup_order(order_id: str) -> str:
    """Get an order's item and price, and the days since it was delivered."""
    return json.dumps(_order(order_id))


@function_tool
def issue_refund(order_id: str) -> str:
    """Pay an order's price back, if the shop's policy allows it."""
    order = _order(order_id)
    if order["days_since_delivery"] > RETURN_DAYS:
        return f"Refused: returns end {RETURN_DAYS} days after delivery."
    with open("refunds.csv", "a") as ledger:
        ledger.write(f"{order_id},{order['price']:.2f}\n")
    return f"Refunded {order['price']:.2f}."
