import os
import pickle
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from pytest_agentbench.artifacts.child_process import (
    ChildError,
    ChildProcess,
    NoAnswer,
    OutOfMemory,
)
from pytest_agentbench.artifacts.limits import ChildLimits
from pytest_agentbench.artifacts.rendering import render
from pytest_agentbench.checks.bounded import run_bounded, schema_faults

LIMITS = ChildLimits(memory_mb=300, seconds=120)


def test_a_renderers_child_gets_none_of_our_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    with closing(ChildProcess("test", tmp_path, render._environment(tmp_path))) as child:
        assert child.call(os.getenv, "SOME_API_KEY", limits=LIMITS) is None
        assert child.call(os.getcwd, limits=LIMITS) == str(tmp_path)


def test_memory_and_time_on_the_clock_are_limited():
    with closing(ChildProcess("test")) as child:
        with pytest.raises(OutOfMemory):
            child.call(bytearray, 2**30, limits=LIMITS)
        with pytest.raises(NoAnswer):
            child.call(os.system, "sleep 600", limits=ChildLimits(300, seconds=0.2))


# A parent's death closes two pipes, and the child may notice either one first.
@pytest.mark.parametrize("first", [None, "_pipe", "_process.stdin"])
def test_a_killed_parent_leaves_no_process_behind(first):
    closing_first = f"child.{first}.close(); child._process.wait()" if first else ""
    program = (
        "import os\n"
        "from pytest_agentbench.artifacts.child_process import ChildLimits, ChildProcess\n"
        "child = ChildProcess('test')\n"
        "child.call(os.system, 'sleep 600 &', limits=ChildLimits(300, 120))\n"
        "print(child.call(os.getpid, limits=ChildLimits(300, 120)), flush=True)\n"
        f"{closing_first}\n"
        "os.kill(os.getpid(), 9)"
    )
    group = int(subprocess.run([sys.executable, "-c", program], capture_output=True).stdout)
    left = [one for one in psutil.process_iter() if is_running_in(group, one)]
    psutil.wait_procs(left, timeout=10)
    assert not any(is_running_in(group, one) for one in left)


def test_an_error_of_the_function_is_not_taken_for_the_parents_death():
    with closing(ChildProcess("test")) as child, pytest.raises(ChildError, match=r"1\. EOFError"):
        child.call(pickle.loads, b"", limits=LIMITS)


def is_running_in(group, process):
    with suppress(psutil.Error, ProcessLookupError):
        return os.getpgid(process.pid) == group and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_json_that_is_nested_too_deeply_fails_the_check():
    value = []
    for _ in range(700):
        value = [value]
    with pytest.raises(AssertionError, match="limit of nesting"):
        run_bounded(schema_faults, "a.json", schema={"items": {"$ref": "#"}}, value=value)
