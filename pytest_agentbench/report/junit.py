"""A JUnit file from records alone, for a run that no one pytest session saw."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from pytest_agentbench.core.text import printable
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.results.record import TrialRecord
from pytest_agentbench.results.summary import in_order

Outcome = tuple[str, str]
"""The JUnit tag of a trial that did not pass (error, failure or skipped), and why."""

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(
    records: Sequence[TrialRecord], outcomes: Mapping[str, Outcome], verdict: Verdict | None
) -> bytes:
    """It keeps to the schema of Jenkins' xUnit plugin, so the scores are in the output."""
    suite = SubElement(root := Element("testsuites"), "testsuite", name="agentbench")
    for one in in_order(records):
        scores = {name: getattr(one, name) for name in ("partial", "judge", "final", "status")}
        scores |= {f"check.{check.id}": check.status for check in one.checks}
        lines = [f"{name}={'null' if value is None else value}" for name, value in scores.items()]
        axes = "-".join(filter(None, (one.agent_label, one.model, one.noise, f"r{one.repeat}")))
        _add(suite, one.task, f"{one.task}[{axes}]", one.seconds, outcomes.get(one.path), lines)
    if verdict:
        outcome = ("failure", verdict.headline) if verdict.failures else None
        _add(suite, "agentbench", "gate", 0, outcome, [*verdict.lines(), verdict.headline])
    suite.set("tests", str(len(suite)))
    for attribute, tag in _COUNTS.items():
        suite.set(attribute, str(len(suite.findall(f"testcase[{tag}]"))))
    return bytes(tostring(root, "utf-8", xml_declaration=True))


def _add(
    suite: Element,
    group: str,
    name: str,
    seconds: float | None,
    outcome: Outcome | None,
    lines: Sequence[str],
) -> None:
    names = {"classname": printable(group), "name": printable(name)}
    case = SubElement(suite, "testcase", names, time=f"{seconds or 0:.3f}")
    if outcome:
        SubElement(case, outcome[0], message=printable(outcome[1]))
    SubElement(case, "system-out").text = printable("\n".join(lines))
