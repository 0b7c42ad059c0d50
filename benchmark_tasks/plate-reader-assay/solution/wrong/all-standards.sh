#!/bin/bash
# Fits the two standards above the linear range as well.
exec python3 "$(dirname "$0")/../solve.py" --all-standards "$@"
