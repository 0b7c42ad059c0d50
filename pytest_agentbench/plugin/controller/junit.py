"""Completing the JUnit file, which pytest writes before the judging ends."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pytest

from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.text import printable
from pytest_agentbench.plugin.compat import bin_xml_escape, mangle_test_address
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.results.record import TrialRecord

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_STRICT_ATTRIBUTES = ("classname", "name", "time", "group")
_CaseName = tuple[str, str]


def add_scores(
    config: pytest.Config,
    xml: str,
    records: Mapping[str, TrialRecord],
    verdict: Verdict | None,
    shortfalls: Mapping[str, str],
) -> None:
    path = config.invocation_params.dir / Path(os.path.expanduser(os.path.expandvars(xml)))
    if not path.is_file():
        return
    by_name = {_case_name(config, nodeid): record for nodeid, record in records.items()}
    under = {_case_name(config, nodeid): why for nodeid, why in shortfalls.items()}
    # pytest leaves control characters in class, suite and property names.
    root = ElementTree.fromstring(bin_xml_escape(path.read_text("utf-8")))
    for suite in root.iter("testsuite"):
        _merge_cases(suite, by_name)
        for case in suite.findall("testcase"):
            if record := by_name.get(_name(case)):
                _describe(case, record)
            if why := under.get(_name(case)):
                _fail(case, why)
            if config.option.bench_junit == "strict":
                _make_strict(case)
        if verdict:
            _add_gate(suite, verdict)
        suite.set("tests", str(len(suite.findall("testcase"))))
        for attribute, tag in _COUNTS.items():
            suite.set(attribute, str(len(suite.findall(f"testcase[{tag}]"))))
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _case_name(config: pytest.Config, nodeid: str) -> _CaseName:
    *classes, name = mangle_test_address(nodeid)
    prefix = config.getoption("junitprefix")
    return bin_xml_escape(".".join([prefix, *classes] if prefix else classes)), bin_xml_escape(name)


def _name(case: Element) -> _CaseName:
    return case.get("classname", ""), case.get("name", "")


def _merge_cases(suite: Element, trials: Mapping[_CaseName, TrialRecord]) -> None:
    """Leave one case for each trial, and none for an attempt that was run again.

    pytest writes such an attempt with no outcome, as if it had passed. It also writes a failed
    call and a failed teardown as two cases.
    """
    latest: dict[_CaseName, Element] = {}
    dropped = set()
    for case in suite.findall("testcase"):
        name = _name(case)
        if not name[1]:
            dropped.add(case)
        elif (earlier := latest.get(name)) is not None:
            problems = [one for one in earlier if one.tag in ("failure", "error")]
            if name in trials or not problems:
                case[:0] = problems
                case.set("time", f"{sum(float(one.get('time', 0)) for one in (earlier, case)):.3f}")
                dropped.add(earlier)
        latest[name] = case
    suite[:] = [one for one in suite if one not in dropped]


def _describe(case: Element, record: TrialRecord) -> None:
    properties = case.find("properties")
    if properties is None:
        properties = Element("properties")
        case.insert(0, properties)
    values = {
        "partial": record.partial,
        "judge": record.judge,
        "final": record.final,
        "status": record.status,
        **{f"check.{check.id}": check.status for check in record.checks},
    }
    for name, value in values.items():
        text = "null" if value is None else str(value)
        SubElement(properties, "property", name=printable(name), value=text)
    if record.judge_failed:
        case[:] = [one for one in case if one.tag != "skipped"]  # Or readers would show a skip.
        SubElement(case, "error", message=printable(record.judge_note or "the judge failed"))


def _fail(case: Element, why: str) -> None:
    case[:] = [one for one in case if one.tag != "skipped"]
    if (failure := case.find("failure")) is None:
        case.insert(1, failure := Element("failure", message=why.partition("\n")[0]))
    failure.text = "\n".join(filter(None, (failure.text, why)))


def _make_strict(case: Element) -> None:
    """Keep to the schema of Jenkins' xUnit plugin, by moving properties into the output."""
    case.attrib = {name: value for name, value in case.items() if name in _STRICT_ATTRIBUTES}
    if (properties := case.find("properties")) is None:
        return
    case.remove(properties)
    if (output := case.find("system-out")) is None:
        output = SubElement(case, "system-out")
    lines = (f"{one.get('name')}={one.get('value')}".replace("\n", "\\n") for one in properties)
    output.text = "\n".join([*lines, output.text or ""])


def _add_gate(suite: Element, verdict: Verdict) -> None:
    case = SubElement(suite, "testcase", classname="agentbench", name="gate", time="0")
    text = printable("\n".join([*verdict.lines(), verdict.headline]))
    if verdict.failures:
        SubElement(case, "failure", message=printable(verdict.headline)).text = text
    else:
        SubElement(case, "system-out").text = text
