"""Install the plugin and run the bundled tasks with the oracle. Arguments go to pytest."""

import sys

from local_env import run_module

run_module("pytest", ["--agent=oracle", *sys.argv[1:]], ["--editable", "."])
