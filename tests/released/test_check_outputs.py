"""In the first release, a check could leave files in its task's folder."""

from pytest_agentbench.tasks.digest import task_digest

CHECKS = """
    import uuid
    from pathlib import Path

    HERE = Path(__file__).parent

    def check_it(trial):
        with (HERE / "seen.log").open("a") as log:
            log.write(trial.text("run_outputs/a.txt"))
        (HERE.parent / "debug").mkdir(exist_ok=True)
        (draft := HERE / uuid.uuid4().hex).write_text(draft.name)
        draft.replace(HERE.parent / "debug/last.txt")
    """


def test_files_that_checks_create_are_no_change_but_those_in_the_seed_are(project):
    task = project.task("logs", files={"evaluator/checks.py": CHECKS})
    seeding = {"workspace_seed/in.txt": "1"}
    seeding["evaluator/checks.py"] = CHECKS.replace("debug", "workspace_seed")
    project.task("seeds", files=seeding)
    digest = task_digest(task)

    run = project.run("--agent=oracle", "--bench-repeats=3", "-n2").expect(passed=3, errors=3)
    scored = [one for one in run.summary["trials"] if one["partial"] == 1]
    assert [(one["task"], one["task_digest"]) for one in scored] == [("logs", digest)] * 3
    assert (task / "evaluator/seen.log").read_text().startswith("42\n" * 3)
    assert task_digest(task) == digest
    (task / "evaluator/gold.txt").write_text("43")
    assert task_digest(task) != digest
