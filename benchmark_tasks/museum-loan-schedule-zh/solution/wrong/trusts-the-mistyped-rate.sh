#!/bin/bash
# Converts yen at a mid rate that is below the day's buying rate.
exec python3 "$(dirname "$0")/../solve.py" --trust-the-rate "$@"
