#!/bin/bash
# Leaves the checks of 10 November in October.
exec python3 "$(dirname "$0")/../solve.py" --mistake trusts-swapped-dates "$@"
