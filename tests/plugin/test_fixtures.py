import pytest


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


@pytest.mark.parametrize("needs", ["", "sandbox"])
def test_an_overridden_agent_is_recorded_under_its_own_name(project, needs):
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
        def agent(NEEDS):
            return Typist()
        """.replace("NEEDS", needs),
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


UNRELATED = """
    from unittest.mock import MagicMock

    import pytest

    @pytest.fixture(params=["a", "b"])
    def agent(request):
        return {"name": request.param}

    @pytest.fixture(scope="session")
    def sandbox(tmp_path_factory):
        return tmp_path_factory.mktemp("theirs")

    @pytest.fixture
    def noise():
        return MagicMock()

    @pytest.fixture(autouse=True)
    def faults():
        yield
"""


@pytest.mark.parametrize("as_plugin", [False, True], ids=["conftest", "plugin"])
def test_unrelated_fixtures_of_our_names_serve_their_tests_and_stop_no_task(project, as_plugin):
    project.task("one")
    project.write("theirs.py" if as_plugin else "conftest.py", UNRELATED)
    project.write(
        "test_own.py",
        """
        def test_theirs(agent, sandbox, noise, faults):
            assert agent["name"] and sandbox.is_dir() and noise.anything() and faults is None
        """,
    )
    extra = ["-p", "theirs"] * as_plugin
    project.run(*extra).expect(passed=2, skipped=1)
    run = project.run("--agent=oracle", ".", *extra).expect(passed=3, skipped=1)
    assert (run.trial["agent"], run.trial["noise"], run.trial["partial"]) == ("oracle", "normal", 1)
    assert run.summary["tasks_left_out"] == {}
    assert "fixture 'agent' was not used: it gives a dict" in run.output


@pytest.mark.parametrize("ending", ["raise KeyError('KEY')", "pytest.skip('no key')"])
def test_an_unrelated_fixture_that_cannot_be_set_up_can_be_shut_out(project, ending):
    project.task("one")
    project.write("conftest.py", f"import pytest\n@pytest.fixture\ndef agent(): {ending}")
    assert "list it in pytest's bench_unrelated_fixtures" in project.run("--agent=oracle").output
    project.run("--agent=oracle", "-o", "bench_unrelated_fixtures=agent").expect(passed=1)


def test_an_override_that_returns_nothing_is_an_error(project):
    project.task("one")
    project.write("conftest.py", "import pytest\n@pytest.fixture\ndef sandbox(sandbox): pass")
    trial = project.run("--agent=oracle").expect(errors=1).trial
    assert "Return or yield the sandbox" in trial["reason"]


def test_a_conversation_that_has_ended_is_not_continued(project):
    project.write("agentbench.toml", '[agents.mine]\ncommand = "exit 3"')
    project.write("test_own.py", "def test_twice(bench_run): bench_run('a'); bench_run('b')")
    run = project.run("--agent=mine", "test_own.py").expect(failed=1)
    assert "the conversation is over (it exited with status 3)" in run.output
