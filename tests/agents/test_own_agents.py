import zipfile

from pytest_agentbench.testing import ScriptedModel

ASKS_THE_MODEL = """
    import json, os, sys, urllib.request
    body = {"model": "whatever", "messages": [{"role": "user", "content": sys.stdin.read()}]}
    request = urllib.request.Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
    )
    reply = json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
    open("/outputs/a.txt", "w").write(reply)
    print(os.environ["AGENTBENCH_MODEL"], os.environ["LOG_LEVEL"], os.environ["SEARCH_KEY"])
"""


def test_a_command_gets_the_prompt_the_model_and_its_variables(project, monkeypatch):
    project.task("one", files={"session_chat_history.json": [], "workspace_seed/user.md": "Hi"})
    project.write("dist/main.py", ASKS_THE_MODEL)
    project.write(
        "agentbench.toml",
        """
        [agents.mine]
        files = "./dist"
        command = "python3 /agent/main.py && ! touch /agent/x 2>/dev/null"
        env = { LOG_LEVEL = "debug" }
        pass_env = ["SEARCH_KEY"]
        """,
    )
    assert "SEARCH_KEY, which is not set" in project.run("--agent=mine").output
    monkeypatch.setenv("SEARCH_KEY", "search-secret")
    with ScriptedModel(["42"]) as model:
        project.use(model)
        run = project.run("--agent=mine", "--model=openai/m").expect(passed=1)
    assert run.trial["status"] == "finished"
    assert "Write the answer to /outputs/a.txt." in model.requests[0].text
    assert "/workspace/user.md" in model.requests[0].text
    assert run.file("workspace/session_chat_history.json").read_text() == "[]"
    assert run.file("logs/agent.log").read_text() == "m debug *************\n"


def test_files_are_installed_once_and_again_after_a_change(project, backend):
    project.task("one")
    project.task("two")
    project.write(".env", "KEY=1")
    with zipfile.ZipFile(project.root / "helper-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("helper.py", "BASE = 40")
        wheel.writestr(
            "helper-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: helper\nVersion: 1"
        )
        wheel.writestr("helper-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("helper-1.dist-info/RECORD", "")
    project.write("dist/.env", "KEY=1")
    project.task("leak", under=project.root / "dist/tasks")
    (project.root / "helper-1-py3-none-any.whl").rename(
        project.root / "dist/helper-1-py3-none-any.whl"
    )
    project.write(
        "agentbench.toml",
        """
        [agents.mine]
        files = "dist"
        install = "pip install --no-index /agent/*.whl; date +%N >/agent/stamp"
        command = "python3 /agent/main.py >/outputs/a.txt; cat /agent/stamp; find /agent >/logs/ls"
        """,
    )

    def stamps(addend, **outcomes):
        project.write("dist/main.py", f"import helper; print(helper.BASE + {addend})")
        run = project.run("--agent=mine", "-n2", sandbox=backend.name).expect(**outcomes)
        listing = run.file("logs/agent/ls", "one").read_text()
        assert "main.py" in listing
        assert ".env" not in listing
        assert "solve.sh" not in listing
        return {run.file("logs/agent.log", task).read_text() for task in run.trials}

    first = stamps(1, failed=2)
    assert len(first) == 1
    assert stamps(1, failed=2) == first
    assert stamps(2, passed=2) != first


def test_workers_that_start_together_share_one_install(project, tmp_path):
    for name in "abcd":
        project.task(name)
    project.write(
        "conftest.py",
        f"""
        from pytest_agentbench import Bundle

        class Mine:
            name, version, needs_model = "mine", "1", False

            def bundles(self, task):
                install = "sleep 1; date +%N >stamp # {tmp_path} {tmp_path.stat().st_mtime_ns}"
                return [Bundle("test-kit", "/opt/kit", install=install)] if task.name else []

            def run(self, sandbox, job):
                return sandbox.run("cat /opt/kit/stamp", log=job.log).exit_code

        def pytest_agentbench_agents():
            return {{"mine": lambda version: Mine()}}
        """,
    )
    run = project.run("--agent=mine", "-n4").expect(failed=4)
    assert {trial["status"] for trial in run.trials.values()} == {"finished"}
    assert len({run.file("logs/agent.log", task).read_text() for task in run.trials}) == 1


def test_a_failed_install_stops_the_run_with_its_output(project):
    project.task("one")
    project.write(
        "agentbench.toml", '[agents.mine]\ncommand = "true"\ninstall = "echo oops; false"'
    )
    run = project.run("--agent=mine")
    assert run.status == 4
    assert "installing mine failed:\noops" in run.output
    assert not run.path.exists()


def test_an_agent_in_python_that_raises_or_hangs_is_graded_on_what_it_left(project):
    project.task("raises")
    project.task("hangs")
    project.write(
        "conftest.py",
        """
        import time

        class Mine:
            name, version, needs_model = "mine", "1", False

            def bundles(self, task):
                return []

            def run(self, sandbox, job):
                sandbox.write("/outputs/a.txt", "41")
                time.sleep(600 if job.task.name == "hangs" else 0)
                raise KeyError("plan")

        def pytest_agentbench_agents():
            return {"mine": lambda version: Mine()}
        """,
    )
    trials = project.run("--agent=mine", "--bench-timeout=2").expect(failed=2).trials
    assert (trials["hangs"]["status"], trials["hangs"]["partial"]) == ("timeout", 0.5)
    assert (trials["raises"]["status"], trials["raises"]["partial"]) == ("agent_failed", 0.5)
    assert trials["raises"]["reason"] == "it raised KeyError: 'plan'"


def test_only_the_oracle_sees_the_solution_and_nobody_the_evaluator(project):
    project.task("one", solve="ls /solution >/outputs/a.txt")
    project.write(
        "agentbench.toml", '[agents.mine]\ncommand = "ls -A / /workspace >/outputs/a.txt"'
    )
    assert project.run("--agent=oracle").file("outputs/a.txt").read_text() == "solve.sh\n"
    seen = project.run("--agent=mine").file("outputs/a.txt").read_text()
    assert "solution" not in seen
    assert seen.endswith("/workspace:\n")
