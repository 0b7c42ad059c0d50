#!/bin/bash
# Misses the conversation: caps weights at 4 and drops the don't-knows.
exec python3 "$(dirname "$0")/../solve.py" --change 'CAP = 3' 'CAP = 4' \
  --change 'BASE = {"1", "2", "8"}' 'BASE = {"1", "2"}' "$@"
