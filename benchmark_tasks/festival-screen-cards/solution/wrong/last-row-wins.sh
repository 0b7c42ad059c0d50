#!/bin/bash
# Takes the lowest row of Changes for the latest, though it was typed up late.
exec python3 "$(dirname "$0")/../solve.py" --row-order "$@"
