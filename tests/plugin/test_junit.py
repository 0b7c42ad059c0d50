import os
from xml.etree import ElementTree

import pytest

from pytest_agentbench.testing import ScriptedModel
from tests.support.projects import rubric_files

# What junit-10.xsd of Jenkins' xUnit plugin allows of the elements that pytest writes: the
# required attributes, the optional ones, and the children.
OUTPUT = "system-out system-err"
SCHEMA = {
    "testsuites": ("", "name time tests failures errors", "testsuite"),
    "testsuite": (
        "name tests failures errors",
        "group time skipped timestamp hostname id package file log url",
        f"testsuite properties testcase {OUTPUT}",
    ),
    "testcase": ("name", "time classname group", f"skipped error failure {OUTPUT}"),
    "properties": ("", "", "property"),
    "property": ("name value", "", ""),
    **dict.fromkeys(("skipped", "error", "failure"), ("", "type message", "")),
    **dict.fromkeys(OUTPUT.split(), ("", "", "")),
}
FLAKY = """
    import pytest

    @pytest.fixture
    def sandbox(sandbox, bench_task, request):
        attempt = request.node.execution_count
        if bench_task.name == "broken" or (bench_task.name, attempt) == ("recovers", 1):
            raise OSError("no sandbox")
        sandbox.write("attempt", str(attempt))
        yield sandbox
        if bench_task.name == "untidy":
            raise OSError("no teardown")
"""


def breaches(file):
    for element in ElementTree.parse(file).iter():
        required, optional, children = (set(one.split()) for one in SCHEMA[element.tag])
        extra = ({*element.attrib} - optional) ^ required | {one.tag for one in element} - children
        yield from (f"{element.tag}: {name}" for name in extra)


def outcomes(run):
    cases = run.suite.findall("testcase")
    found = {case.get("name"): {one.tag for one in case} - {"properties"} for case in cases}
    assert len(found) == len(cases)
    return found


def counts(run):
    return [int(run.suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_with_reruns_each_case_is_its_last_attempt(project, extra):
    for name in ("good", "broken", "recovers"):
        project.task(name)
    for name in ("bad", "untidy"):
        project.task(name, solve="true")
    project.task("flaky", solve='[ "$(cat attempt)" = 2 ] && echo 42 >/outputs/a.txt')
    project.write("conftest.py", FLAKY)
    project.write("test_own.py", "def test_own(): assert False")
    run = project.run("--agent=oracle", "--reruns=1", ".", *extra)
    assert outcomes(run) == {
        "good": set(),
        "flaky": set(),
        "recovers": set(),
        "bad": {"failure"},
        "test_own": {"failure"},
        "broken": {"error"},
        "untidy": {"failure", "error"},
    }
    assert counts(run) == [7, 3, 2, 0]
    assert [run.properties(name)["partial"] for name in ("flaky", "bad")] == ["1.0", "0.0"]


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
def test_no_name_or_text_spoils_the_file(project, extra):
    check = {"id": "c\x02", "type": "file_exist", "args": {"file": "run_outputs/b\x03"}}
    project.task("red\x1b[31m", solve="printf '\\001\\377'; exit 1", checks=[check])
    project.task(os.fsdecode(b"\xd4\xa4\xcb\xe3"), solve="true", settings={"task_id": "gbk"})
    project.task("inner", under=project.root / os.fsdecode(b"benchmark_tasks/\x01\xff"))
    project.task("plain", solve="true")
    project.write("test_own.py", "def test_own(record_property): record_property('\\x04', 1)")
    arguments = "--agent=oracle", ".", "--junit-prefix=\x05", "-o", "junit_logging=all", *extra
    run = project.run(*arguments).expect(passed=2, failed=3)
    assert counts(run) == [5, 3, 0, 0]
    assert run.properties("red\\x1b(31m")["check.c\\x02"] == "failed"
    assert run.properties("inner")["partial"] == "1.0"
    assert (run.summary["not_run"], "\x1b" in run.output) == (0, False)
    if not extra:
        project.run(*arguments, "--lf").expect(failed=3)
    assert counts(project.run("benchmark_tasks", *extra)) == [4, 0, 0, 4]


def test_the_strict_form_keeps_to_the_schema_of_jenkins(project):
    project.task("good")
    project.task("bad", solve="true")
    project.task("broken", checks=[{"id": "x", "type": "unknown"}])
    arguments = "--agent=oracle", "--bench-fail-under=0.9", "-o", "junit_family=xunit1"
    assert "testcase: properties" in breaches(f"{project.run(*arguments).path}.xml")
    run = project.run(*arguments, "--bench-junit=strict")
    assert list(breaches(f"{run.path}.xml")) == []
    assert "partial=0.0" in run.case("bad").find("system-out").text.splitlines()
    assert counts(run) == [4, 1, 1, 1]
    assert "1 gate failed" in run.result.outlines[-1]


@pytest.mark.parametrize("extra", [[], ["-n1", "--bench-fail-under=0"]], ids=["alone", "gated"])
def test_a_trial_whose_judge_failed_is_an_error_in_the_last_line_too(project, extra):
    project.task("judged", files=rubric_files())
    project.task("wrong", solve="echo 41 >/outputs/a.txt", files=rubric_files())
    project.task("plain")
    with ScriptedModel(lambda request: "No verdict.") as model:
        project.use(model)
        run = project.run("--agent=oracle", "--bench-judge=openai/j", *extra)
    run.expect(passed=1, errors=2, failed=0 if extra else 1)
    assert (run.status, counts(run)[2:]) == (1, [2, 0])
