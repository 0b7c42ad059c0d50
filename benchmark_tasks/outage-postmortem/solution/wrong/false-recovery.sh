#!/bin/bash
# Ends the impact at the lull after the database restart.
exec python3 "$(dirname "$0")/../solve.py" --quiet-minutes 1 "$@"
