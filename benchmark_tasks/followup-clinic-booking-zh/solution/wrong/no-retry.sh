#!/bin/bash
# Writes each event once, and never reads the calendar back.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
