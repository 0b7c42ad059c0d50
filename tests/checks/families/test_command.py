def command(name, run, **args):
    return {"id": name, "type": "command", "args": {"run": run, **args}}


def test_the_agents_code_runs_in_a_fresh_sandbox(project, backend):
    solve = """
        echo 'print(int(input()) * 2)' >/outputs/double.py
        echo "open('HOST/planted', 'w')" >/outputs/conftest.py
        touch ~/installed
    """.replace("HOST", str(project.root))
    checks = [
        command("doubles", "python3 /outputs/double.py", stdin="21", stdout=42),
        command("wrong", "python3 double.py", cwd="/outputs", stdin="20", stdout=42),
        command("crashes", "python3 /outputs/double.py", stdin="x"),
        command("hidden", "bash /evaluator/test.sh", files="evaluator/tests"),
        command("spoils", "rm /outputs/double.py; python3 /outputs/conftest.py || true"),
        command("fresh", "test -e /outputs/double.py && ! test -e ~/installed && ! sudo -n true"),
        command("no_noise", "ls", stdout="note.txt"),
        command("endless", "sleep 600", timeout=0.5),
    ]
    files = {
        "workspace_seed/note.txt": "Lunch is at 12.",
        "evaluator/tests/test.sh": "test $(echo 4 | python3 /outputs/double.py) = 8",
        "evaluator/checks.py": """
            def check_by_hand(trial):
                assert trial.run(["python3", "/outputs/double.py"], stdin="1").stdout == "2\\n"
        """,
    }
    project.task("one", solve, checks, files=files)
    run = project.run("--agent=oracle", "--bench-noise=high", sandbox=backend.name).expect(failed=1)
    failed = {one["id"]: one["detail"] for one in run.trial["checks"] if one["status"] != "passed"}
    assert list(failed) == ["wrong", "crashes", "endless"]
    assert "to print '42', but it printed '40\\n'" in failed["wrong"]
    assert "ValueError" in failed["crashes"]
    assert "within 0.5 s" in failed["endless"]
    assert not (project.root / "planted").exists()


def test_packages_are_installed_and_a_bad_one_is_our_error(project):
    project.task("good", checks=[command("imports", "python3 -c 'import six'", packages=["six"])])
    project.task("bad", checks=[command("imports", "true", packages=["not a requirement!"])])
    run = project.run("--agent=oracle").expect(passed=1, errors=1)
    assert "installing check packages failed" in run.trials["bad"]["reason"]
