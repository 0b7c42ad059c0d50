#!/bin/bash
# Keeps the first markup and the quantity in the letter, which both changed later.
exec python3 "$(dirname "$0")/../solve.py" --first-day-only "$@"
