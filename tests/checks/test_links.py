"""Links among the agent's files, as its code meets them in a check."""

import json

from tests.support.projects import ANSWER

SOLVE = """
    echo 42 >/outputs/a.txt
    cd /workspace; mkdir -p bin lib deep/er /logs/d
    echo 'import helper; print(helper.N)' >lib/main.py; echo 'N = 42' >lib/helper.py
    echo logged >/logs/d/note
    ln -s ../lib/main.py bin/tool; ln -s tool bin/chain; ln -s /workspace/lib/main.py /outputs/abs
    ln -s lib folder; ln -s ../workspace/bin /outputs/across; ln -s ../.. deep/er/up
    ln -s build/later unbuilt; ln -s lib/main.py $'odd:\\xff名'
    ln -s /logs/d logged; ln -s /evaluator/gold cheat; ln -s /etc/passwd outside
    ln -s /workspace/lib/helper.py ~/detour; ln -s ~/detour roundabout
"""
LINKS = {
    "bin/tool": "../lib/main.py",
    "bin/chain": "tool",
    "/outputs/abs": "/workspace/lib/main.py",
    "folder": "lib",
    "/outputs/across": "../workspace/bin",
    "deep/er/up": "../..",
    "unbuilt": "build/later",
    "$'odd:\\xff名'": "lib/main.py",
    "seeded": "seed.txt",
}
RUNS = ["bin/tool", "bin/chain", "/outputs/abs", "/outputs/across/tool", "deep/er/up/bin/tool"]
SCRIPT = [
    "set -ex",
    *(f'test "$(readlink {path})" = {target}' for path, target in LINKS.items()),
    *(f'test "$(python3 {path})" = 42' for path in RUNS),
    "test ! -L logged; grep logged logged/note; test ! -L roundabout; grep 42 roundabout",
    "test ! -L cheat; test ! -L outside",
]
CHECKS = [
    ANSWER,
    {"id": "links", "type": "command", "args": {"run": "\n".join(SCRIPT), "files": "evaluator/t"}},
    {"id": "copy", "type": "contain", "args": {"file": "run_outputs/abs", "keywords": ["helper"]}},
]


def test_links_inside_the_trial_are_links_in_a_check_and_copies_in_the_run(project, backend):
    files = {"evaluator/t/gold": "42", "workspace_seed/seed.txt": "Lunch is at 12."}
    task = project.task("one", SOLVE, CHECKS, files=files)
    (task / "workspace_seed/seeded").symlink_to("seed.txt")
    run = project.run("--agent=oracle", "--bench-noise=high", sandbox=backend.name).expect(passed=1)
    assert not any(path.is_symlink() for path in run.path.rglob("*"))
    project.run(f"--bench-regrade={run.path}", sandbox=backend.name).expect(passed=1)
    record = json.loads(run.file("trial.json").read_text())
    run.file("trial.json").write_text(json.dumps({**record, "status": "error", "checks": []}))
    assert len(project.resume(run).expect(passed=1).trial["checks"]) == len(CHECKS)


def test_a_run_that_lists_no_links_is_graded_on_its_copies(project):
    check = {"id": "reads", "type": "command", "args": {"run": "cat b", "stdout": 42}}
    project.task("one", "echo 42 >a; ln -s a b", [check])
    run = project.run("--agent=oracle").expect(passed=1)
    run.file("logs/links.json").unlink()
    run.file("outputs").rmdir()
    project.run(f"--bench-regrade={run.path}").expect(passed=1)
