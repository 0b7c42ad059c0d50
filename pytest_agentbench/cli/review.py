"""Go through a task's review, and record the decision until the task is edited."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

from pytest_agentbench.core.errors import ConfigError
from pytest_agentbench.core.task_version import named
from pytest_agentbench.core.text import printable
from pytest_agentbench.tasks.digest import REVIEW_FILE, snapshot
from pytest_agentbench.tasks.discovery import is_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", type=Path, metavar="TASK", help="a task's folder")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--reviewer", metavar="NAME", help="who is reviewing; default: ask")
    mode.add_argument(
        "--status", action="store_true", help="only print the status; exit 0 if it is accepted"
    )


def run(options: argparse.Namespace) -> int:
    from pytest_agentbench.authoring.review import changed_since_review, review_status

    task = options.task
    if not task.is_dir() or not is_task(task):
        raise ConfigError(f"{task} is not a task. Give the folder that holds instruction.md.")
    status = review_status(task)
    if status == "reopened":
        changes = named(changed_since_review(task))
        print(printable(f"The task has changed since its review{changes}."), file=sys.stderr)
    if not options.status:
        try:
            _review(task, status, options.reviewer)
        except (EOFError, KeyboardInterrupt):
            print("\nThe review was not finished, so nothing was recorded.", file=sys.stderr)
            return 2
        status = review_status(task)
        if status == "reopened":
            edited = f"The task was edited meanwhile{named(changed_since_review(task))}"
            print(printable(f"{edited}, so the review is of its earlier state."))
    print(status)
    return 0 if status == "accepted" else 1


def _review(task: Path, status: str, reviewer: str | None) -> None:
    from pytest_agentbench.authoring.review import CRITERIA, Answer, model_written, record_review
    from pytest_agentbench.authoring.validation.static import static_findings
    from pytest_agentbench.tasks.loader import load_task

    version = snapshot(task).version
    loaded = load_task(task)
    unscreened: list[str] = []
    findings = static_findings(task, unscreened.append)
    print(printable(f"{loaded.name} ({status})"))
    _show("Instruction", loaded.instruction.strip().splitlines())
    places = (loaded.seed_dir, loaded.chat_history, loaded.path / "evaluator", loaded.solution_dir)
    _show("Have these open", (str(place) for place in places if place))
    drafts = "Model-written" if status == "accepted" else "Model-written drafts, not yet reviewed"
    _show(drafts, (f"{name} ({model})" for name, model in model_written(task).items()))
    reviewer = (reviewer or "").strip() or _required("\nYour name: ")
    answers = {}
    for number, (topic, question) in enumerate(CRITERIA.items(), 1):
        print(f"\n{number} of {len(CRITERIA)}: {topic}\n{question}")
        own = tuple(finding.text for finding in findings if finding.topic == topic)
        _show("Findings", own)
        if topic == "privacy":
            _show("Look at these yourself", unscreened)
        met = _yes("Answer")
        answers[topic] = Answer(met, _note(met, own), own)
    others = tuple(finding.text for finding in findings if finding.topic not in CRITERIA)
    _show("Other findings", others)
    if all(answer.met for answer in answers.values()):
        accepted = _yes("\nAccept the task, with its checks and rubrics?")
        decision = Answer(accepted, _note(accepted, others), others)
    else:
        decision = Answer(False, findings=others)
    record_review(task, str(version.digest), reviewer, answers, decision, version.files)
    print(printable(f"\nRecorded in {task / REVIEW_FILE}"))


def _show(title: str, lines: Iterable[str]) -> None:
    if shown := [printable(line).replace("\n", "\\n") for line in lines]:
        print(f"\n{title}:", *shown, sep="\n  ")


def _yes(prompt: str) -> bool:
    while (word := input(f"{prompt} [y/n] ").strip().lower()) not in ("y", "yes", "n", "no"):
        print("Type y or n.")
    return word.startswith("y")


def _note(met: bool, findings: tuple[str, ...]) -> str:
    if not met:
        return _required("What is wrong? ")
    if findings:
        return _required("Why do the findings not matter? ")
    return input("Note (optional): ").strip()


def _required(prompt: str) -> str:
    while not (answer := input(prompt).strip()):
        print("This needs an answer.")
    return answer
