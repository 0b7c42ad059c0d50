"""Adding scores to the JUnit file, which pytest writes before the judging ends."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pytest
from _pytest.junitxml import bin_xml_escape, mangle_test_address

from pytest_agentbench.core.files import write_atomically
from pytest_agentbench.core.text import printable
from pytest_agentbench.report.gate import Verdict
from pytest_agentbench.results.record import TrialRecord


def add_scores(
    config: pytest.Config, xml: str, records: Mapping[str, TrialRecord], verdict: Verdict | None
) -> None:
    path = config.invocation_params.dir / Path(os.path.expanduser(os.path.expandvars(xml)))
    if not (records or verdict) or not path.is_file():
        return
    by_name = {_case_name(config, nodeid): record for nodeid, record in records.items()}
    root = ElementTree.parse(path).getroot()
    for suite in root.iter("testsuite"):
        seen: dict[tuple[str, str], Element] = {}
        for case in suite.findall("testcase"):
            name = case.get("classname", ""), case.get("name", "")
            if name in seen:  # A failed call and a failed teardown come out as two.
                seen[name].extend(case.findall("error"))
            if name in seen or not name[1]:
                suite.remove(case)
            elif name in by_name:
                seen[name] = case
                _describe(case, by_name[name])
        if verdict:
            _add_gate(suite, verdict)
        suite.set("tests", str(len(suite.findall("testcase"))))
        suite.set("errors", str(len(suite.findall("testcase[error]"))))
    write_atomically(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _case_name(config: pytest.Config, nodeid: str) -> tuple[str, str]:
    *classes, name = mangle_test_address(nodeid)
    prefix = config.getoption("junitprefix")
    return ".".join([prefix, *classes] if prefix else classes), bin_xml_escape(name)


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
        SubElement(case, "error", message=printable(record.judge_note or "the judge failed"))


def _add_gate(suite: Element, verdict: Verdict) -> None:
    case = SubElement(suite, "testcase", classname="agentbench", name="gate", time="0")
    text = printable("\n".join([*verdict.lines(), verdict.headline]))
    if verdict.failures:
        SubElement(case, "failure", message=printable(verdict.headline)).text = text
        suite.set("failures", str(int(suite.get("failures", "0")) + 1))
    else:
        SubElement(case, "system-out").text = text
