#!/bin/bash
# Matches ranges, but never reads the status.
exec python3 "$(dirname "$0")/../solve.py" --keep-withdrawn "$@"
