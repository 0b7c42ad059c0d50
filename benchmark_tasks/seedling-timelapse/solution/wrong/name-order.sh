#!/bin/bash
# Sorts by file name, so March comes before February and noon before dawn.
exec python3 "$(dirname "$0")/../solve.py" --mistake name-order "$@"
