"""Install tox and run the linters and the tests. Arguments go to tox."""

import sys

from local_env import run_module

run_module("tox", sys.argv[1:], ["tox>=4.22"])
