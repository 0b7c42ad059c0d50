import os

import pytest

from tests.support.harbor_tasks import IMAGE, HarborTask


@pytest.fixture
def harbor(project, docker):
    """The project, on Docker, with the tasks' image mapped to the one that this engine has."""
    run = project.run

    def configure(top="", tables=""):
        base = os.environ.get("AGENTBENCH_BASE_IMAGE", IMAGE)
        project.write("agentbench.toml", f'{top}\n[images]\n"{IMAGE}" = "{base}"\n{tables}')

    configure()
    project.configure = configure
    project.run = lambda *args, sandbox="docker": run(*args, sandbox=sandbox)
    project.add = lambda name, **parts: HarborTask(**parts).write(
        project.root / "benchmark_tasks" / name
    )
    return project
