#!/bin/bash
# Keeps dates of receipt before dispatch, and a bill's value that the bank contradicts.
exec python3 "$(dirname "$0")/../solve.py" --as-keyed "$@"
