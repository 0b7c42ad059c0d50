#!/bin/bash
# Joins beeps and full-length silences end to end, so the track drifts.
exec python3 "$(dirname "$0")/../solve.py" --beeps-add-time "$@"
