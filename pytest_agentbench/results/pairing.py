"""Which configuration of a baseline stands against which of the current run."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from pytest_agentbench.results.record import TrialRecord

# Agent, model and noise level. An agent's arm follows its name, in square brackets.
Key = tuple[str, str | None, str]


def label(key: Key) -> str:
    agent, model, noise = key
    return " / ".join(filter(None, (agent, model, noise)))


def counterpart(key: Key, baseline: Collection[Key]) -> Key | None:
    """The same label, or else the same agent's highest version, or else that with no arms."""
    for near in (key, without_arm(key)):
        if near in baseline:
            return near
        if versions := [other for other in baseline if _any_version(other) == _any_version(near)]:
            return max(versions, key=_version)
    return None


def without_arm(key: Key) -> Key:
    return key[0].partition("[")[0], key[1], key[2]


def pair(
    baseline: Collection[Key], current: Collection[Key], *, across_labels: bool
) -> dict[Key, Key | None]:
    """Each current configuration's counterpart."""
    by_noise = {key[2]: key for key in baseline}
    one_each = len(by_noise) == len(baseline) and len({key[2] for key in current}) == len(current)
    if across_labels and one_each:
        return {key: by_noise.get(key[2]) for key in current}
    return {key: counterpart(key, baseline) for key in current}


def judges(records: Iterable[TrialRecord]) -> list[str]:
    return sorted({record.judge_model for record in records if record.judge_model})


def _any_version(key: Key) -> Key:
    return re.sub(r"^([^@[]*)@[^[]*", r"\1", key[0]), key[1], key[2]


def _version(key: Key) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", without_arm(key)[0].partition("@")[2])]
