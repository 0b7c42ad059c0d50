"""What a run is likely to take, from earlier trials of the same agent, model and judge."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.trial.bench import Bench
from pytest_agentbench.trial.durations import Durations, who
from pytest_agentbench.trial.settings import Variant
from pytest_agentbench.trial.task_means import Measurement, TaskMeans

_WORTH_SAYING_SECONDS = 60


@dataclass(frozen=True)
class Likely:
    """``unmeasured`` trials have no like in an earlier run, and count as the mean of the rest."""

    trials: int
    unmeasured: int
    seconds: float
    tokens: float
    cost: float | None
    lacks_judge: bool


class Forecast:
    def __init__(
        self, bench: Bench, durations: Durations, baseline: Sequence[TrialRecord] | None
    ) -> None:
        self._bench, self._seconds = bench, durations.means
        origin = bench.history.origin
        earlier = baseline or (origin.records if origin else ())
        self._tokens = TaskMeans("tokens", bench.config.root, _tokens(earlier))
        self._costs = TaskMeans("costs", bench.config.root, _costs(earlier))

    def of(self, trials: Sequence[tuple[str, Variant]], workers: int) -> Likely | None:
        history, judge = self._bench.history, self._bench.judge_model
        if history.regraded or history.replayed:
            return None
        agents = [(task, who(one)) for task, one in trials if (task, one) not in history.kept]
        if not (seconds := _known(self._seconds, agents)):
            return None
        judged = [(task, _as_judge(judge.label)) for task, _ in agents] if judge else []
        tokens, costs = _known(self._tokens, agents), _known(self._costs, agents)
        judge_tokens, judge_costs = _known(self._tokens, judged), _known(self._costs, judged)

        def total(*figures: Sequence[float]) -> float:
            return sum(fmean(known) * len(agents) for known in figures if known)

        is_priced = len(costs) >= len(tokens) and len(judge_costs) >= len(judge_tokens)
        likely = Likely(
            trials=len(agents),
            unmeasured=len(agents) - len(seconds),
            seconds=max(total(seconds) / workers, *seconds),
            tokens=total(tokens, judge_tokens),
            cost=total(costs, judge_costs) if is_priced else None,
            lacks_judge=bool(judged) and not judge_tokens,
        )
        return likely if likely.tokens or likely.seconds >= _WORTH_SAYING_SECONDS else None

    def save(self, records: Iterable[TrialRecord]) -> None:
        records = list(records)
        if any(one.tokens.total or one.judge_tokens.total for one in records):
            self._tokens.save(_tokens(records))
            self._costs.save(_costs(records))


def _known(means: TaskMeans, trials: Iterable[tuple[str, str]]) -> list[float]:
    return [by[worker] for task, worker in trials if worker in (by := means.of(task))]


def _tokens(records: Iterable[TrialRecord]) -> Iterator[Measurement]:
    for one in filter(_was_paid_for, records):
        yield one.task, who(one), one.tokens.total + (one.user.tokens.total if one.user else 0)
        if one.judge_model:
            yield one.task, _as_judge(one.judge_model), one.judge_tokens.total


def _costs(records: Iterable[TrialRecord]) -> Iterator[Measurement]:
    for one in filter(_was_paid_for, records):
        parts = [one.cost if one.tokens.total else 0, one.user.cost if one.user else 0]
        yield one.task, who(one), None if None in parts else sum(filter(None, parts))
        if one.judge_model:
            yield one.task, _as_judge(one.judge_model), one.judge_cost if one.judge_calls else 0


def _was_paid_for(record: TrialRecord) -> bool:
    return record.status != "error" and not record.replayed and record.reused_tokens is None


def _as_judge(model: str) -> str:
    return f"judge: {model}"
