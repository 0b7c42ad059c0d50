import pexpect

from tests.support.projects import AGENTBENCH
from tests.support.terminals import terminal

FILES = {
    "workspace_seed/n.csv": "a,b\n10,20\n30,40\n",
    "tool_faults.yaml": {
        "tools": {"sort": {"faults": [{"kind": "BUSY", "exit_code": 75, "max_injections": 1}]}}
    },
}


def answer(shell, command, expected):
    shell.expect_exact("sandbox:/workspace")
    shell.sendline(command)
    shell.expect(expected)


def leave(shell):
    shell.sendline("exit")
    shell.expect(pexpect.EOF)
    shell.close()
    return shell.before


def test_a_shell_has_the_tasks_conditions_and_its_work_is_checked(project, backend):
    task = project.task("t", files=FILES)
    options = "--noise=high", f"--sandbox={backend.name}"
    with terminal(AGENTBENCH, "shell", task, *options, cwd=project.root) as shell:
        shell.expect_exact("Write the answer to /outputs/a.txt.")
        answer(shell, "sort n.csv; echo status $?", "status 75")
        answer(shell, "echo $(ls | wc -l) files", "4 files")
        # Bash loses a Ctrl-C that comes between two commands, so one process does both.
        answer(shell, "sh -c 'echo $((6*7))nd; exec sleep 500'", "42nd")
        shell.sendintr()
        shell.setwinsize(30, 91)
        answer(shell, "sleep 1; stty size; echo 41 >/outputs/a.txt", "30 91")
        said = leave(shell)
    assert "passed  exists" in said and "failed  answer" in said and "partial score: 0.5000" in said
    assert shell.exitstatus == 1


def test_a_shell_opens_on_the_files_that_a_trial_left(project):
    project.task("t", "rm n.csv; echo 41 >/outputs/a.txt; ln -s /outputs/a.txt l", files=FILES)
    run = project.run("--agent=oracle").expect(failed=1)
    with terminal(AGENTBENCH, "shell", run.file(""), cwd=project.root) as shell:
        answer(shell, "echo has $(ls) $(cat l); echo 42 >l", "has l 41")
        assert "partial score: 1.0000" in leave(shell)
    assert (shell.exitstatus, run.file("outputs/a.txt").read_text()) == (0, "41\n")


def test_commands_may_be_piped_in_and_a_wrong_path_is_named(project):
    task = project.task("t")
    command = AGENTBENCH, "shell", "--sandbox=bubblewrap"
    assert project.pytester.run(*command, task, stdin=b"echo 42 >/outputs/a.txt").ret == 0
    wrong = project.pytester.run(*command, "nowhere")
    assert (wrong.ret, "neither one task nor a trial" in wrong.stderr.str()) == (4, True)
