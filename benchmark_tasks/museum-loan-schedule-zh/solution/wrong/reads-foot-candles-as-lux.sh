#!/bin/bash
# Misses the change of unit in one case's log.
exec python3 "$(dirname "$0")/../solve.py" --ignore-units "$@"
