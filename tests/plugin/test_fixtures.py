def test_users_own_tests_can_use_the_fixtures(project):
    project.write("agentbench.toml", '[agents.mine]\ncommand = "tail -1 | cat - note >/outputs/a"')
    project.write(
        "test_own.py",
        """
        def test_sandbox_alone(sandbox, faults, noise):
            assert sandbox.run("id -un").stdout == "agent\\n"

        def test_agent(sandbox, bench_run):
            sandbox.write("note", "from the note")
            assert bench_run("Copy this.").text("/outputs/a") == "Copy this.\\nfrom the note"
        """,
    )
    project.run().expect(passed=1, skipped=1)
    run = project.run("--agent=mine", "--bench-repeats=2", "test_own.py").expect(passed=4)
    assert not run.path.exists()


def test_an_overridden_agent_is_recorded_under_its_own_name(project):
    project.task("one")
    project.write(
        "conftest.py",
        """
        import pytest

        class Typist:
            name, version, needs_model = "typist", "7", False

            def bundles(self, task):
                return []

            def run(self, sandbox, job):
                sandbox.write("/outputs/a.txt", "42")
                return 0

        @pytest.fixture
        def agent():
            return Typist()
        """,
    )
    trial = project.run("--agent=noop").expect(passed=1).trial
    assert (trial["agent"], trial["versions"]["agent"]) == ("typist", "7")


def test_a_fixture_that_fails_is_an_error_on_record_and_a_skip_is_no_trial(project):
    project.task("fails")
    project.task("skips")
    project.write(
        "benchmark_tasks/conftest.py",
        """
        import pytest

        @pytest.fixture
        def faults(bench_task):
            if bench_task.name == "skips":
                pytest.skip("not today")
            raise LookupError("no faults")
        """,
    )
    run = project.run("--agent=oracle").expect(errors=1, skipped=1)
    assert (run.trial["status"], run.trial["reason"]) == ("error", "LookupError: no faults")
    assert run.summary["not_run"] == 0


def test_the_long_names_work_beside_a_projects_own(project):
    project.task("one")
    project.write("conftest.py", "def pytest_addoption(parser): parser.addoption('--agent')")
    project.run("--bench-agent=oracle", "--agent=theirs", "-n1").expect(passed=1)
