#!/bin/bash
# Uses the spring's flows as the bent meter gave them.
exec python3 "$(dirname "$0")/../solve.py" --mistake uncorrected-meter "$@"
