"""What a task's own verifier reported, and the score that follows from it."""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

import msgspec

from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.results.record import CheckResult, CheckStatus
from pytest_agentbench.results.scores import Grade

VERIFICATION = "logs/verification.json"
_MOST_BYTES = 32 << 20
_MOST_TESTS = 2000
_LONGEST_DETAIL = 1500
_STATUSES: dict[str, CheckStatus] = {"passed": "passed", "failed": "failed"}


@dataclass(frozen=True)
class StepResult:
    """``output`` is the end of what the verifier printed. With an ``error`` there is no reward."""

    name: str
    rewards: dict[str, float] = field(default_factory=dict)
    tests: list[CheckResult] = field(default_factory=list)
    output: str = ""
    error: str | None = None
    notes: list[str] = field(default_factory=list)


def read_rewards(folder: Path) -> dict[str, float]:
    """reward.json wins, even if it is malformed."""
    files = [folder / name for name in ("reward.json", "reward.txt")]
    if not (file := next(filter(Path.is_file, files), None)):
        raise TaskError("wrote neither reward.txt nor reward.json in /logs/verifier")
    text = _text(file)
    with suppress(ValueError, OverflowError, RecursionError):
        found = json.loads(text) if file.suffix == ".json" else {"reward": float(text)}
        values = list(found.values()) if isinstance(found, dict) else []
        if values and all(isinstance(one, int | float) and math.isfinite(one) for one in values):
            return {name: float(value) for name, value in found.items()}
    wanted = "an object of numbers" if file.suffix == ".json" else "one number"
    raise TaskError(f"wrote {text[:80]!r} to {file.name}, which must hold {wanted}")


class _Test(msgspec.Struct):
    name: str
    status: str
    message: str | None = None
    trace: str | None = None


def read_tests(folder: Path) -> list[CheckResult]:
    """Those of each CTRF report that can be read. They explain a reward, and never change it."""
    tests: list[_Test] = []
    for file in sorted(folder.glob("ctrf*.json")):
        with suppress(OSError, ValueError, LookupError, TypeError, msgspec.ValidationError):
            tests += msgspec.convert(json.loads(_text(file))["results"]["tests"], list[_Test])
    if len(tests) > _MOST_TESTS:
        tests = sorted(tests, key=lambda test: test.status != "failed")[:_MOST_TESTS]
    return list(_checks(tests))


def _checks(tests: Sequence[_Test]) -> Iterator[CheckResult]:
    seen: Counter[str] = Counter()
    for test in tests:
        seen[test.name] += 1
        name = test.name if seen[test.name] == 1 else f"{test.name} ({seen[test.name]})"
        status = _STATUSES.get(test.status, "skipped")
        # Of a pytest traceback, these lines say what was expected.
        marked = [line[1:].strip() for line in (test.trace or "").split("\n") if line[:2] == "E "]
        detail = "\n".join(marked) or "\n".join(filter(None, (test.message, test.trace)))
        yield CheckResult(name, status, detail[:_LONGEST_DETAIL] if status != "passed" else "")


def _text(file: Path) -> str:
    with file.open("rb") as stream:
        return stream.read(_MOST_BYTES).decode(errors="replace")


def score_of(rewards: Mapping[str, float]) -> float:
    return rewards["reward"] if "reward" in rewards else fmean(rewards.values() or [0])


def shown(rewards: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in rewards.items())


def grade_of(results: Sequence[StepResult], steps: int, *, last_only: bool) -> Grade:
    """``steps`` is how many the task has. As in Harbor, those not taken are in no mean."""
    checks = [check for result in results for check in _checks_of(result)]
    notes = [note for result in results for note in result.notes]
    if error := next((one.error for one in results if one.error), None):
        return Grade(checks, error=error, rewards={}, notes=notes)
    counted = results[-1:] if last_only else results
    names = dict.fromkeys(name for one in counted for name in one.rewards)
    rewards = {name: fmean(one.rewards.get(name, 0) for one in counted) for name in names}
    if not 0 <= (score := score_of(rewards)) <= 1:
        notes.append("its reward is not between 0 and 1, so its score is the nearer of the two")
    if len(results) < steps:
        why = f"step {results[-1].name} fell short of its min_reward, so the rest were not taken"
        checks.append(CheckResult("steps", "failed", why))
    partial = min(max(score, 0.0), 1.0)
    return Grade(checks, partial, rewards=rewards, notes=notes, is_cut_short=len(results) < steps)


def _checks_of(result: StepResult) -> list[CheckResult]:
    """Its tests, and the reward itself wherever they do not account for it."""
    checks, is_full = list(result.tests), score_of(result.rewards) >= 1
    has_failures = any(one.status == "failed" for one in checks)
    if not result.error and not (has_failures or (checks and is_full)):
        detail = "\n".join(filter(None, (shown(result.rewards), result.output)))
        checks.append(
            CheckResult("reward", "passed") if is_full else CheckResult("reward", "failed", detail)
        )
    return [replace(one, id=f"{result.name}/{one.id}") for one in checks] if result.name else checks
