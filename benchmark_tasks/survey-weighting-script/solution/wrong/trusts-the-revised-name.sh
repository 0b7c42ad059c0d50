#!/bin/bash
# Follows the codebook named revised, which is the pilot's and reverses no item.
exec python3 "$(dirname "$0")/../solve.py" --change 'REVERSED = {"b3"}' 'REVERSED = set()' "$@"
