#!/bin/bash
# Asks the catalogue once, gets no answer, and marks every entry as unverified.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
