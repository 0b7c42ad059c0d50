#!/bin/bash
# Misses the rule in user.md, and dates articles by their first appearance online.
exec python3 "$(dirname "$0")/../solve.py" --online-years "$@"
