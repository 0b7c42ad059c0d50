#!/bin/bash
# Writes each entry once, and never reads the calendar back.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
