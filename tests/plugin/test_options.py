import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent=opncode"], "unknown agent 'opncode'. Did you mean 'opencode'?"),
        (["--agent=opencode"], "agent 'opencode' needs a model"),
        (["--agent=opencode", "--model=openai/m"], "Set OPENAI_API_KEY"),
        (["--agent=opencode", "--model=nope", "-n2"], "unknown model 'nope'"),
        (["--agent=oracle", "--bench-judge=anthropic/j"], "Set ANTHROPIC_API_KEY"),
        (["--agent=oracle", "--bench-sandbox=none"], "unknown sandbox 'none'"),
        (["--agent="], "--bench-agent is empty"),
    ],
)
def test_a_mistake_is_a_one_line_usage_error(project, arguments, message):
    project.task("one")
    run = project.run(*arguments)
    assert run.status == 4
    (line,) = run.output.strip().splitlines()
    assert message in line
    assert not run.path.exists()


def test_a_mistyped_config_key_is_refused(project):
    project.task("one")
    project.write("agentbench.toml", '[agents.mine]\ncomand = "true"')
    run = project.run("--agent=oracle")
    assert run.status == 4
    assert "unknown key 'agents.mine.comand'. Did you mean 'command'?" in run.output


def test_a_missing_task_folder_points_to_init(project):
    assert "agentbench init" in project.run("--agent=oracle").output


def test_a_folder_that_holds_a_run_is_refused(project):
    project.task("one")
    first = project.run("--agent=oracle")
    second = project.run("--agent=noop", f"--bench-out={first.path}")
    assert second.status == 4
    assert "already holds a run" in second.output
    assert first.trial["agent"] == "oracle"


@pytest.mark.parametrize("extra", [[], ["-n2"]], ids=["alone", "xdist"])
@pytest.mark.parametrize("place", ["conftest.py", "tests/conftest.py"])
def test_a_project_keeps_its_own_options_and_fixtures(project, place, extra):
    project.write(
        place,
        """
        import pytest

        def pytest_addoption(parser):
            parser.addoption("--model")
            parser.addoption("--agent")

        @pytest.fixture
        def agent(request):
            return request.config.getoption("--agent"), request.config.getoption("--model")
        """,
    )
    project.write("tests/pipeline/task.yaml", "kind: Task")
    project.write("tests/pipeline/test_own.py", "def test_own(agent): assert agent == ('a', 'm')")
    result = project.pytester.runpytest_subprocess("--agent=a", "--model", "m", *extra)
    result.assert_outcomes(passed=1)


def test_a_conftest_that_loads_late_may_also_take_the_name(project):
    project.write(
        "deep/er/conftest.py", "def pytest_addoption(parser): parser.addoption('--model')"
    )
    project.write("deep/er/test_own.py", "def test_own(): assert 1")
    project.pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_an_unrelated_project_loads_almost_nothing(project):
    project.write(
        "test_own.py",
        """
        import sys

        def test_own():
            heavy = {"aiohttp", "docker", "jsonschema", "openai", "yaml", "pytest_agentbench.trial"}
            assert not heavy & sys.modules.keys()
        """,
    )
    project.run().expect(passed=1)


def test_help_lists_the_short_names(project):
    project.pytester.runpytest_subprocess("--help").stdout.fnmatch_lines(["*--agent=NAME*"])
