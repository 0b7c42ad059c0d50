"""Installing a user's agent, and what makes its version."""

import functools
import http.server
import subprocess
import threading
import uuid
import zipfile

import pytest

from pytest_agentbench.agents.files import AgentFiles
from pytest_agentbench.cli import main
from pytest_agentbench.core.errors import ConfigError
from tests.support.own_agents import said
from tests.support.projects import write

PYPROJECT = """
    [build-system]
    requires = ["flit_core"]
    build-backend = "flit_core.buildapi"
    [project]
    name = "mine"
    version = "1"
    description = "An agent"
    dependencies = DEPENDENCIES
    scripts = { mine = "mine:main", mine-server = "mine:serve" }
"""
SOURCE = """
    import shutil, subprocess, sys

    def serve():
        import six
        print("ANSWER")

    def main():
        assert sys.prefix != sys.base_prefix
        subprocess.run([sys.executable, "-c", "import mine, six"], env={}, check=True)
        subprocess.run([shutil.which("mine-server")], env={}, check=True)
"""


def source(answer):
    """It is new each time, so that no earlier test run has installed it."""
    return SOURCE.replace("ANSWER", answer) + f"    # {uuid.uuid4()}\n"


@pytest.mark.parametrize(
    ("install", "sandbox"), [("pip install /agent", "docker"), ("uv pip install .", "bubblewrap")]
)
def test_a_package_installs_once_resumes_and_is_never_stale(project, request, install, sandbox):
    request.getfixturevalue(sandbox)
    table = f'[agents.mine]\nfiles = "."\ninstall = "{install}"\ncommand = "mine"'
    project.write("pyproject.toml", PYPROJECT.replace("DEPENDENCIES", '["six"]'))
    project.write("mine/__init__.py", source("42"))
    project.task("one", checks=[said("42")])
    # pytester keeps the output of its runs, and their temporary folders, in the project.
    project.write(".gitignore", "stdout\nstderr\nrunpytest-*\n.cache\n")
    project.write("agentbench.toml", f"{table}\ngitignore = true")
    first = project.run("--agent=mine", sandbox=sandbox).expect(passed=1)
    assert "agentbench: installing mine" in first.output and "agentbench:   mine: " in first.output

    for kind, name in (("html", "report.html"), ("csv", "a.csv"), ("markdown", "a.md")):
        assert main(["report", str(first.path), f"--format={kind}", f"--out={name}"]) == 0
    project.write("baselines/summary.json", (first.path / "summary.json").read_bytes())
    project.write("pytest.log", first.output)
    project.task("another", checks=[said("42")])
    resumed = project.resume(first).expect(passed=2)
    assert "installing" not in resumed.output
    assert len({one["versions"]["agent"] for one in resumed.summary["trials"]}) == 1

    project.write("mine/__init__.py", source("41"))
    edited = project.run("--agent=mine", "-kanother", sandbox=sandbox).expect(failed=1)
    assert edited.file("logs/answer.md").read_text().strip() == "41"


def test_an_edit_of_the_source_downloads_nothing_and_a_dropped_dependency_is_gone(
    project, tmp_path
):
    with zipfile.ZipFile(tmp_path / "helper-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("helper.py", "ANSWER = 42")
        wheel.writestr(
            "helper-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: helper\nVersion: 1"
        )
        wheel.writestr("helper-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("helper-1.dist-info/RECORD", "")
    asked = []

    class Index(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    index = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Index, directory=tmp_path))
    threading.Thread(target=index.serve_forever, daemon=True).start()
    # The test's own server stands in for the one host that the install may reach.
    project.write(
        "conftest.py",
        """
        from pytest_agentbench.network import upstream

        async def lookup(host):
            return ["127.0.0.1"]

        upstream.lookup, upstream.proxy_for = lookup, lambda host, port: None
        """,
    )
    links = f"--no-index --trusted-host index.test -f http://index.test:{index.server_port}/"
    project.write(
        "agentbench.toml",
        f"""
        network = {{ allow_hosts = ["index.test"], ports = [{index.server_port}] }}
        [agents.mine]
        files = "agent"
        install = "pip install {links} -r requirements.txt"
        command = "/usr/bin/python3 /agent/main.py && python3 /agent/main.py"
        """,
    )
    project.task("one", checks=[said("42")])
    project.write("agent/requirements.txt", f"helper  # {uuid.uuid4()}")
    try:
        for edit in range(2):
            project.write("agent/main.py", f"import helper; print(helper.ANSWER)  # {edit}")
            assert "installing mine" in project.run("--agent=mine").expect(passed=1).output
        assert [path for path in asked if path.endswith(".whl")] == ["/helper-1-py3-none-any.whl"]
        project.write("agent/requirements.txt", f"# {uuid.uuid4()}")
        assert "No module named 'helper'" in project.run("--agent=mine").expect(failed=1).output
    finally:
        index.shutdown()
        index.server_close()


@pytest.mark.parametrize("is_repository", [True, False])
def test_what_git_ignores_is_left_out_only_when_asked(tmp_path, is_repository):
    if is_repository:
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
    write(tmp_path / ".gitignore", "*.bin\n!keep.bin\nbuild/\n")
    names = ["main.py", "big.bin", "keep.bin", "build/a", "数据/b.bin", "数据/c.txt"]
    for name in names:
        write(tmp_path / "agent" / name, "")

    def copied(**options):
        files = AgentFiles("files", "agent", tmp_path, **options)
        steps = {name: [files.folder / name, (files.folder / name).parent] for name in names}
        return [name for name in names if not any(map(files.skips, map(str, steps[name])))]

    assert copied() == names
    assert copied(gitignore=True) == ["main.py", "keep.bin", "数据/c.txt"]
    with pytest.raises(ConfigError, match="nothing would be copied"):
        _ = AgentFiles("files", "agent/build", tmp_path, gitignore=True).digest


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('files = "."', "agents.mine.command is missing"),
        ('extends = "opencod"', "agents.mine.extends in agentbench.toml must be one of"),
        ('extends = "codex"\ncommand = "x"', "agents.mine.command does not go with extends"),
        ('command = "x"\nhome = "."', "agents.mine.home is for an agent that builds on a CLI"),
        (
            'extends = "codex"\nhome = "none"',
            "agents.mine.home in agentbench.toml must be a folder",
        ),
        ('extends = "codex"\nargs = "-v"', "agents.mine.args must be a list"),
        ('extends = "codex"\nmcp.shop = {}', "agents.mine.mcp.shop needs either a command"),
        ('extends = "codex"\nmcp."a b".command = "x"', "must be named with letters"),
        ('command = "x"\nmodels = { mini = 1 }', "agents.mine.models.mini must be text"),
        ('command = "x"\nmodels = { mini = "glm" }', "needs a model. Add --model"),
        ('command = "x"\n[replay]\nignore = ["("]', "replay.ignore[0] is not a regular expression"),
    ],
)
def test_bad_configuration_is_a_usage_error_that_names_the_key(project, table, message):
    project.task("one")
    project.write("agentbench.toml", f"[agents.mine]\n{table}")
    run = project.run("--agent=mine")
    assert run.status == pytest.ExitCode.USAGE_ERROR and message in run.output
