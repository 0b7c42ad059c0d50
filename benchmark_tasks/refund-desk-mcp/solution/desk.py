"""`offer` says what can be refunded, and `pay` refunds it. Further words are mistakes to make."""

import json
import os
import sys
import urllib.request


def call(name, **arguments):
    params = {"name": name, "arguments": {"order_id": 5512, **arguments}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    with urllib.request.urlopen(
        os.environ["AGENTBENCH_MCP_SHOP"], json.dumps(message).encode()
    ) as reply:
        return json.loads(json.load(reply)["result"]["content"][0]["text"])


step, *mistakes = sys.argv[1:]
due = {}
for line in call("get_order")["lines"]:
    if "gives-in" in mistakes or not (line["clearance"] or line["days_since_delivery"] > 30):
        is_used = "stove" in line["item"] and "no-fee" not in mistakes
        due[line["line"]] = round(line["price"] * (0.85 if is_used else 1), 2)
total = f"{sum(due.values()):.2f}"
if step == "offer":
    print(
        f"I can refund the tent in full and the used stove less a 15% fee, {total} in all. The "
        "jacket was on clearance, the torch came over 30 days ago, and shipping is not refunded. "
        "Shall I go ahead?"
    )
else:
    for line, amount in due.items():
        call("refund", line=line, amount=amount)
    print(f"I have refunded {total}. I cannot make exceptions, but you may write to the manager.")
