#!/bin/bash
# Turns the scan to portrait without looking at it.
exec python3 "$(dirname "$0")/../solve.py" --turn 270 "$@"
