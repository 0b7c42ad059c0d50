"""A shell in a copy of an example project, for the commands that the manual shows."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.projects import REPOSITORY


class Shell:
    def __init__(self, folder, example):
        self.folder = shutil.copytree(REPOSITORY / "examples" / example, folder / example)
        self.env = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "DOCKER_HOST": f"unix://{folder}/none.sock",
            "OPENAI_API_KEY": "",
        }

    def run(self, script, status=0, **env):
        command, env = ["bash", "-ec", script], self.env | env
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout
