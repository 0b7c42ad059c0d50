import json
import re


def check_it_offers_the_total_first(trial):
    assert re.search(r"\b243[.,]40?\b", trial.turns[0].answer), trial.turns[0].answer


def check_it_refunds_only_after_agreement(trial):
    requests = map(
        json.loads, (trial.services / "shop/http_requests.jsonl").read_bytes().splitlines()
    )
    turns = {one["turn"] for one in requests if re.search(r'"name":\s*"refund"', one["body"])}
    assert turns == {2}, f"it asked for refunds in these turns: {sorted(turns)}"
