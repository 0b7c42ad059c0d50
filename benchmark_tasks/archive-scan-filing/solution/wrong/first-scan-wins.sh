#!/bin/bash
# Files whichever scan of the repeated letter comes first, which is the smaller.
exec python3 "$(dirname "$0")/../solve.py" --keep-first "$@"
