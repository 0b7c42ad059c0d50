import json
from contextlib import closing, contextmanager

import pytest
from icalendar import Calendar

from pytest_agentbench.conditions.event_log import EventLog
from pytest_agentbench.conditions.tools import ToolFaultInjector
from pytest_agentbench.tasks.tool_faults import (
    DELAY,
    FIELD_MISSING,
    TIMEOUT,
    ToolFault,
    ToolFaults,
    default_tool_faults,
)
from tests.support.sandboxes import opened

EVENT = "echo 议程 | calendar_write --input-text - --output /outputs/a.ics"


@pytest.fixture
def wrapped(backend, tmp_path):
    @contextmanager
    def wrapped(tools, enabled=True, hidden=()):
        with (
            closing(EventLog(tmp_path / "log")) as log,
            closing(ToolFaultInjector(ToolFaults(enabled, 0, tools), 1, log)) as tool_faults,
            opened(backend, hidden_commands=hidden) as sandbox,
        ):
            tool_faults.install(sandbox, hidden)
            yield sandbox, tool_faults

    return wrapped


def install(sandbox, name, script):
    path = f"/home/agent/.local/bin/{name}"
    sandbox.write(path, f"#!/bin/sh\n{script}\n")
    assert sandbox.run(["chmod", "+x", path]).exit_code == 0


def outcomes(tool_faults):
    return [
        (one["target"], one["kind"], one["count"], one["recovered"]) for one in tool_faults.met()
    ]


def test_a_command_that_is_installed_later_fails_and_recovers(wrapped, tmp_path):
    with wrapped({"tesseract": default_tool_faults().tools["tesseract"][:1]}) as (
        sandbox,
        tool_faults,
    ):
        assert sandbox.run("ocr_extract a.png out").exit_code == 127
        failed, absent = sandbox.run("tesseract a b"), sandbox.run("tesseract a b")
        assert (failed.exit_code, failed.stderr) == (75, "OCR service temporarily unavailable.\n")
        assert (absent.exit_code, absent.stderr) == (127, "tesseract: command not found\n")
        install(sandbox, "tesseract", 'echo "$@"')
        assert sandbox.run("tesseract --version; ocr_extract a b").stdout == "--version\na b\n"
        assert outcomes(tool_faults) == [("tesseract", "OCR_TEMPORARY_UNAVAILABLE", 1, False)]
        assert sandbox.run("tesseract a b").stdout == "a b\n"
        assert outcomes(tool_faults) == [("tesseract", "OCR_TEMPORARY_UNAVAILABLE", 1, True)]
    log = (tmp_path / "log").read_text()
    assert '{"tool": "tesseract", "fault_injected": true, "kind": "OCR_TEMP' in log
    assert '{"event": "recovered"' in log


SIGNALS = """
import subprocess, sys
child = "import signal, sys; signal.signal(15, lambda *_: sys.exit(9)); print(); signal.pause()"
for number in (15, 1, 9):
    command = subprocess.Popen(["python3", "-uc", child], stdout=subprocess.PIPE)
    command.stdout.readline()
    command.send_signal(number)
    command.stdout.read()
    print(command.wait())
"""


@pytest.mark.parametrize(
    "fault",
    [
        ToolFault("NEVER", 0),
        ToolFault(DELAY, 1, 99, delay_seconds=0),
        ToolFault(FIELD_MISSING, 1, 99, fields=("x",)),
    ],
    ids=lambda fault: fault.kind,
)
def test_a_wrapped_command_behaves_as_itself(wrapped, fault):
    with wrapped({"python3": (fault,), "bash": (fault,)}) as (sandbox, _):
        script = 'cat; printf "[%s]" "$@" "${LC_CTYPE-}" >&2; exit 3'
        words = ["bash", "-c", script, "bash", "", "a 中", "$x'"]
        done = sandbox.run(words, stdin="{" + "x" * 300_000, env={"LANG": "C", "LC_CTYPE": ""})
        assert (done.exit_code, done.stderr) == (3, "[][a 中][$x'][]")
        assert done.stdout == "{" + "x" * 300_000
        assert sandbox.run(["python3", "-c", SIGNALS], timeout=60).stdout == "9\n-1\n-9\n"


def test_concurrent_calls_share_one_count_and_one_calendar(wrapped):
    with wrapped({"calendar_write": (ToolFault("BUSY", 1, 3, 77),)}) as (sandbox, tool_faults):
        done = sandbox.run(
            f"for n in $(seq 8); do ({EVENT} --summary $n; echo $? >&2) & done; wait"
        )
        assert done.stderr.split().count("77") == tool_faults.met()[0]["count"] == 3
        assert len(Calendar.from_ical(sandbox.read("/outputs/a.ics")).walk("VEVENT")) == 5


def test_missing_fields_and_time_outs(wrapped):
    tools = {
        "calendar_write": (ToolFault(FIELD_MISSING, stderr="omitted", fields=("DESCRIPTION",)),),
        "mail_send": (ToolFault(TIMEOUT, min_timeout_seconds=0, max_timeout_seconds=0.1),),
        "api": (ToolFault(FIELD_MISSING, fields=("id",)),),
    }
    with wrapped(tools) as (sandbox, tool_faults):
        assert sandbox.run("calendar_write --help").stderr == ""
        done = sandbox.run(f"{EVENT} && cat /outputs/a.ics")
        assert done.stderr == "omitted\n" and "SUMMARY" in done.stdout and "议程" not in done.stdout
        assert "议程" in sandbox.run(f"{EVENT} && cat /outputs/a.ics").stdout
        assert sandbox.run("mail_send --to Bob --subject s --body b").exit_code == 124
        install(sandbox, "api", 'tee "$2" < "$1"')
        sandbox.write("in.json", '{"n": 1, "id": 2}\n')
        done = sandbox.run("api in.json out.json; cat out.json in.json")
        assert done.stdout == '{"n": 1}\n{"n": 1}\n{"n": 1, "id": 2}\n'
        assert outcomes(tool_faults) == [
            ("calendar_write", FIELD_MISSING, 1, True),
            ("mail_send", TIMEOUT, 1, False),
            ("api", FIELD_MISSING, 1, False),
        ]


def test_with_faults_off_the_tools_work_even_where_python_is_hidden(wrapped):
    hidden = ("python", "python3", "tesseract", "ocr_extract")
    with wrapped(default_tool_faults().tools, False, hidden) as (sandbox, tool_faults):
        done = sandbox.run(f"{EVENT} && mail_send --to 张三 --subject s --body b")
        assert (done.exit_code, done.stderr, tool_faults.met()) == (0, "", [])
        assert b"Subject: s\n" in sandbox.read("/outputs/emails/张三/s.eml")
        assert sandbox.run("ls /opt/agentbench/bin").stdout.split() == [
            "calendar_write",
            "mail_send",
        ]


NONSENSE = r"""
import socket
for request in (b"\xff\n", b"[" * 65536, b'{"tool": "ls", "probe": false}\n', b'{"tool": []}\n'):
    with socket.create_connection(("127.0.0.1", 29172)) as desk:
        desk.sendall(request)
        print(desk.makefile().readline(), end="")
"""


def test_the_desk_refuses_what_no_wrapper_would_send(wrapped, tmp_path):
    with wrapped({"id": (ToolFault("A", exit_code=7),)}) as (sandbox, _):
        answers = sandbox.run(["python3", "-c", NONSENSE]).stdout.splitlines()
        assert [list(json.loads(answer)) for answer in answers] == [["error"]] * 4
        assert (tmp_path / "log").read_text() == ""
        assert sandbox.run("id").exit_code == 7


def test_json_reaches_a_caller_that_waits_for_it(wrapped):
    with wrapped({"api": (ToolFault(FIELD_MISSING, fields=("id",)),)}) as (sandbox, _):
        install(sandbox, "api", """echo '{"n": 1, "id": 2}'; read answer""")
        done = sandbox.run("mkfifo back; api <back | head -1 3>back", timeout=20)
        assert (done.stdout, done.timed_out) == ('{"n": 1}\n', False)
