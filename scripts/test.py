"""Run the linters and the tests through tox, or with --quick the quick tier.

Other arguments go to tox. With --quick, they are the tests to run in place of the usual ones.
"""

import sys

from local_env import run_module

arguments = sys.argv[1:]
if "--quick" in arguments:
    arguments.remove("--quick")
    run_module("scripts.quick_tier", arguments, ["py-rattler>=0.30", "uv>=0.8"])
run_module("tox", arguments, ["tox>=4.22"])
