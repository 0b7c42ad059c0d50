#!/bin/bash
# Counts bank holidays as working days.
exec python3 "$(dirname "$0")/../solve.py" --no-holidays "$@"
