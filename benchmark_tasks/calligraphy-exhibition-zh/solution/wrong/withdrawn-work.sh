#!/bin/bash
# Keeps the work that was withdrawn.
exec python3 "$(dirname "$0")/../solve.py" --keep-withdrawn "$@"
