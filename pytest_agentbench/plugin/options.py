"""The command-line options."""

from __future__ import annotations

import argparse
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from pytest_agentbench.core.config import Config

_SHORT_NAMES = {"--agent": "bench_agent", "--model": "bench_model"}
WORKER_PATH = "--bench-worker-path"
"""How a remote worker learns, in time to load its conftests, of a path that the user typed."""
ON_ANOTHER_MACHINE = "agentbench_on_another_machine"
"""What a worker must learn from its controller before any plugin is configured."""
UNRELATED = "bench_unrelated_fixtures"
_GATES = ("baseline", "fail_under", "gate")
_STARTERS = ("agent", "regrade", "replay", "resume")


def add_options(parser: pytest.Parser) -> None:
    def add(name: str, meaning: str, metavar: str | None = None, **how: Any) -> None:
        group.addoption(f"--bench-{name}", help=meaning, metavar=metavar, **how)

    group = parser.getgroup("agentbench", "agent tasks")
    switch: dict[str, Any] = {"choices": ("on", "off")}
    add("agent", "Run tasks with these agents (a comma list).", "NAME[@VERSION]")
    add("model", "The agents' models (a comma list).", "NAME")
    add("judge", "The model that applies the rubrics. Default: none.", "MODEL")
    add("judge-repeats", "Verdicts per artifact; the median counts.", "N", type=_count)
    add("user", "The model that plays the user of a task that has one.", "MODEL")
    add("sandbox", "auto (the default), docker, bubblewrap or kubernetes.", "NAME")
    add("image", "The Docker image. Default: the paper's, built on first use.", "IMAGE")
    add("internet", "off cuts every task's egress. Default: as the task says.", **switch)
    add("noise", "A comma list of normal (the default), low, medium, high.", "LEVELS")
    add("faults", "off injects no network or tool faults; on, also into Harbor tasks.", **switch)
    add("seed", "The seed of faults and noise. Default: the task's own.", "N", type=int)
    add(
        "repeats",
        "Trials per task and configuration. auto, or auto:N, stops once the gate is settled.",
        "N",
        type=_repeats,
    )
    add("only-repeat", "Run just this repeat, with the seeds that it has.", "N", type=_count)
    add("only-arm", "Run just the arm with this parameter id.", "ID")
    add("timeout", "The agent's time limit. Default: the task's.", "SECONDS", type=_positive)
    add("max-tokens", "Stop a trial that uses more tokens.", "N", type=_count)
    add("max-cost", "Stop a trial that costs more.", "USD", type=_positive)
    add("run-cost", "Start no more trials once the run has cost this much.", "USD", type=_positive)
    add("pass-at", "Fail each trial whose final score is under this.", "X", type=_fraction)
    add("baseline", "Fail if the run is worse than this run or summary.json.", "RUN")
    add("fail-under", "Fail if a configuration's mean score is under this.", "X", type=_fraction)
    add(
        "gate",
        "strict also fails on what always passed in the baseline and now always fails.",
        choices=("statistical", "strict"),
    )
    add("resume", "Finish a run in place.", "RUN")
    add("replay", "Run the agent against a run's recorded model replies.", "RUN")
    add(
        "replay-mode",
        "At a changed request, order (the default) answers it, strict diverges and continue "
        "goes to the live model.",
        choices=("order", "strict", "continue"),
    )
    add("regrade", "Grade the saved files of a run again, into a new run.", "RUN")
    add("shard", "Run part I of N of the tasks, for `agentbench merge`.", "I/N", type=_shard)
    add("out", "The run directory. Default: a new one under .agentbench/runs.", "DIR")
    add(
        "junit",
        "strict keeps the --junitxml file to the schema of Jenkins' xUnit plugin.",
        choices=("properties", "strict"),
        default="properties",
    )
    add("validate", argparse.SUPPRESS)
    add("shell", argparse.SUPPRESS)
    group.addoption(WORKER_PATH, action="append", default=[], help=argparse.SUPPRESS)
    parser.addini(
        UNRELATED,
        "Which of the project's fixtures agent, sandbox, faults and noise tasks never set up.",
        type="args",
    )


def add_short_names(parser: pytest.Parser) -> None:
    """Add --agent and --model, each unless the project or another plugin has taken it."""
    for name, dest in _SHORT_NAMES.items():
        with suppress(argparse.ArgumentError, ValueError):
            meaning = f"Short for --bench-{name[2:]}."
            parser.getgroup("agentbench").addoption(name, dest=dest, metavar="NAME", help=meaning)


def may_run_tasks(args: list[str]) -> bool:
    names = {"--agent", *(f"--bench-{name}" for name in _STARTERS)}
    return any(arg.partition("=")[0] in names for arg in args)


def runs_tasks(option: argparse.Namespace) -> bool:
    return any(getattr(option, f"bench_{name}") is not None for name in _STARTERS)


def has_gate(option: argparse.Namespace) -> bool:
    return any(getattr(option, f"bench_{name}") is not None for name in _GATES)


def typed_path(config: pytest.Config, text: str) -> Path:
    return Path(os.path.abspath(config.invocation_params.dir / os.path.expanduser(text)))


def selected_paths(config: pytest.Config, project: Config) -> list[str]:
    return [project.relative(typed_path(config, arg)) for arg in config.args]


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


@dataclass(frozen=True)
class InRounds:
    most: int | None


def _repeats(text: str) -> int | InRounds:
    word, colon, most = text.lower().partition(":")
    if word == "auto" and (not colon or (most.isdecimal() and int(most) > 1)):
        return InRounds(int(most) if colon else None)
    if text.isdecimal() and int(text) > 0:
        return int(text)
    raise argparse.ArgumentTypeError(
        f"{text!r} is not a whole number of 1 or more, auto, or auto with a ceiling, as in auto:8"
    )


def _shard(text: str) -> str:
    from pytest_agentbench.core.errors import ConfigError
    from pytest_agentbench.results.shards import Shard

    try:
        return str(Shard.parse(text))
    except ConfigError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _positive(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < float("inf"):
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def _fraction(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a score from 0 to 1, such as 0.8")
