#!/bin/bash
# Skips a bad frame by its stated length, and so loses the good one behind it.
exec python3 "$(dirname "$0")/../solve.py" --trust-bad-lengths "$@"
