import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.projects import REPOSITORY


def test_the_authoring_page_leads_from_an_empty_folder_to_a_validated_task(tmp_path):
    script = "".join(
        re.findall(
            r"```sh\n(.*?)```", (REPOSITORY / "docs/guides/writing-a-task.md").read_text(), re.S
        )
    )
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env["DOCKER_HOST"] = f"unix://{tmp_path}/none.sock"
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 1 passed in " in done.stdout
