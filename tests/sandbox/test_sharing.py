import os
import subprocess
import sys
import uuid

from tests.support.projects import Run


def test_two_runs_at_once_install_once_and_both_finish(project, backend):
    for name in "ab":
        project.task(name)
    # Each install would write another stamp, and it is slow enough for the runs to meet in it.
    install = f": {uuid.uuid4().hex}; date +%N >stamp; sleep 2; touch whole"
    command = "test -e /agent/whole && echo 42 >/outputs/a.txt && cp /agent/stamp /outputs"
    project.write("agentbench.toml", f'[agents.mine]\ninstall = "{install}"\ncommand = "{command}"')
    runs = [project.arguments("--agent=mine", "-n2", sandbox=backend.name) for _ in range(2)]
    processes = [subprocess.Popen([sys.executable, "-m", "pytest", *given]) for _, given in runs]
    assert [process.wait(300) for process in processes] == [0, 0]
    stamps = {
        Run(None, out).file("outputs/stamp", one).read_text() for out, _ in runs for one in "ab"
    }
    assert len(stamps) == 1


def test_unchanged_seed_files_are_stored_once(project):
    content = os.urandom(100_000)
    edit = "printf %s $RANDOM | dd of=edited conv=notrunc; echo 42 >/outputs/a.txt"
    files = {"workspace_seed/in/kept": content, "workspace_seed/edited": content}
    task = project.task("one", solve=edit, files=files)
    first = project.run("--agent=oracle,noop", "--bench-repeats=2", "-n2").expect(
        passed=2, failed=2
    )
    for run in (first, project.run(f"--bench-regrade={first.path}")):
        kept = list(run.path.glob("trials/*/workspace/in/kept"))
        assert [one.read_bytes() for one in kept] == [content] * 4
        assert [one.stat().st_nlink for one in kept] == [4] * 4
        edited = {one.parts[-3]: one.read_bytes() for one in run.path.glob("trials/*/*/edited")}
        assert all((data == content) == ("noop" in name) for name, data in edited.items())
    assert (task / "workspace_seed/in/kept").stat().st_nlink == 1
