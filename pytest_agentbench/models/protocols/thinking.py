"""Anthropic's two ways to ask for thinking: adaptive with an effort, or with a budget."""

from __future__ import annotations

from pytest_agentbench.models.protocols.json_values import Json, count, mapping

_SMALLEST_BUDGET = 1024
_BUDGETS = {"low": 4096, "medium": 12288}
_LARGEST_BUDGET = 24576


def effort_for(budget: int) -> str:
    return next((name for name, most in _BUDGETS.items() if budget <= most), "high")


def as_adaptive(body: Json) -> Json:
    if not (budget := count(body.get("thinking"), "budget_tokens")):
        return body
    config = {"effort": effort_for(budget)} | mapping(body.get("output_config"))
    return body | {"thinking": {"type": "adaptive"}, "output_config": config}


def as_budget(body: Json) -> Json:
    if mapping(body.get("thinking")).get("type") != "adaptive":
        return body
    config = dict(mapping(body.get("output_config")))
    wanted = _BUDGETS.get(str(config.pop("effort", "")), _LARGEST_BUDGET)
    budget = min(wanted, count(body, "max_tokens") * 3 // 4)
    body = {name: body[name] for name in body if name not in ("thinking", "output_config")}
    if config:
        body["output_config"] = config
    if budget >= _SMALLEST_BUDGET:
        body["thinking"] = {"type": "enabled", "budget_tokens": budget}
    return body
