"""A ranking in words."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_agentbench.core.text import counted, printable
from pytest_agentbench.report.table import Table, markdown_text, score
from pytest_agentbench.results.ranking import Ranking


def headline(ranking: Ranking) -> str:
    second = ranking.rivals[0]
    on = f"{ranking.metric} score over {counted(ranking.tasks, 'task')}"
    if not second.behind:
        said = f"Tied for best: {ranking.best} and {second.configuration} ({on})."
    else:
        chance = "is beyond chance" if second.beyond_chance else "may be chance"
        said = (
            f"Best: {ranking.best}, {second.behind:.4f} ahead of {second.configuration} ({on}). "
            f"That {chance} (p {_p(second.p_value, '= ')}, and at most {ranking.level:.2g} counts)."
        )
    if ranking.too_few:
        said += " With so few trials no lead could count, so add tasks or repeats."
    if ranking.left_out:
        said += f" Left out for lack of scores: {', '.join(ranking.left_out)}."
    return said


def table(ranking: Ranking) -> Table:
    rows = [
        [
            one.configuration,
            "yes" if one.beyond_chance else "no",
            score(one.mean),
            score(one.behind),
            _p(one.p_value),
        ]
        for one in ranking.rivals
    ]
    header = ["configuration", "beyond chance", ranking.metric, "behind", "p"]
    return Table([header, [ranking.best, "", score(ranking.mean), "", ""], *rows], 2)


def lines(rankings: Sequence[Ranking]) -> list[str]:
    return [
        line for one in rankings for line in (printable(headline(one)), *table(one).plain(), "")
    ]


def markdown(rankings: Sequence[Ranking]) -> list[str]:
    return [
        line
        for one in rankings
        for line in (f"**{markdown_text(headline(one))}**", "", *table(one).markdown(), "")
    ]


def _p(value: float, equals: str = "") -> str:
    return f"{equals}{score(value)}" if value >= 0.0001 else "< 0.0001"
