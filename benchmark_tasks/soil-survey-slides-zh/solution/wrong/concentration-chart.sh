#!/bin/bash
# Misses the rule in user.md, and charts concentrations instead of the index.
exec python3 "$(dirname "$0")/../solve.py" --chart-concentrations "$@"
