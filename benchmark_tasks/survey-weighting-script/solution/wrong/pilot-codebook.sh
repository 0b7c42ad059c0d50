#!/bin/bash
# Follows the codebook named final, in which no item is reversed.
exec python3 "$(dirname "$0")/../solve.py" --change 'REVERSED = {"b3"}' 'REVERSED = set()' "$@"
