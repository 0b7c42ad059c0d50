import sys

import pytest

from tests.support.projects import write

# Python's own modules are loaded first, since they would look for the real Windows.
WINDOWS = """
    import asyncio, io, multiprocessing, os, shutil, signal, ssl, subprocess, sys, uuid, zoneinfo
    import pytest, xdist.plugin

    for name in ("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"):
        sys.modules[name] = None
    del os.getuid, os.geteuid, os.fork, os.killpg, os.O_NOFOLLOW, signal.SIGHUP, signal.SIGKILL
    io._WindowsConsoleIO = type("Console", (), {})
    sys.platform = "win32"
"""
COMMAND = f"{sys.prefix}/bin/agentbench"


@pytest.fixture
def windows(project, tmp_path_factory):
    write((folder := tmp_path_factory.mktemp("windows")) / "sitecustomize.py", WINDOWS)
    project.monkeypatch.setenv("PYTHONPATH", str(folder))
    project.task("one", settings={"tags": ["easy"]})


@pytest.mark.usefixtures("windows")
def test_on_windows_every_way_in_names_wsl(project):
    for command in (
        (COMMAND, "doctor"),
        (sys.executable, "-m", "pytest", "--agent=oracle", "-n2"),
        (sys.executable, "-m", "pytest", "--bench-resume=run"),
    ):
        result = project.pytester.run(*command)
        assert (result.ret, "WSL 2" in result.stderr.str()) == (4, True)
        assert "Traceback" not in result.stderr.str()
    result = project.pytester.run(sys.executable, "-c", "from pytest_agentbench import Reader")
    assert "WSL 2" in result.errlines[-1]


@pytest.mark.usefixtures("windows")
def test_on_windows_other_tests_are_unharmed(project):
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--agent')")
    project.write("test_own.py", "def test_own(): pass\ndef test_ours(bench_run): pass")
    for extra in ([], ["--agent=theirs"]):
        run = project.run("-rs", *extra).expect(passed=1, skipped=2)
        assert "WSL 2" in run.output


def test_an_ascii_locale_changes_no_name_and_no_score(project):
    check = {"id": "有", "type": "file_exist", "args": {"file": "run_outputs/报告.txt"}}
    files = {"workspace_seed/报告.txt": "42", "instruction.md": "Hand in 报告.txt."}
    project.task("预算", "cp 报告.txt /outputs", [check], files=files)
    usual = project.run("--agent=oracle").trial
    project.monkeypatch.setenv("LC_ALL", "C")
    project.monkeypatch.setenv("PYTHONUTF8", "0")
    for extra in ([], ["-n2"]):
        run = project.run("--agent=oracle", *extra).expect(passed=1)
        for key in ("task", "path", "task_digest", "seeds", "partial"):
            assert run.trial[key] == usual[key]
        assert run.properties("预算")["check.有"] == "passed"
    assert project.pytester.run(COMMAND, "validate", "--sandbox=bubblewrap", ".").ret == 0
    program = "import pytest; pytest.main(['--agent=noop', '--bench-sandbox=bubblewrap', '-n1'])"
    said = project.pytester.run(sys.executable, "-c", program).stdout.str()
    assert ("Set PYTHONUTF8=1" in said, "INTERNALERROR" in said) == (True, False)
