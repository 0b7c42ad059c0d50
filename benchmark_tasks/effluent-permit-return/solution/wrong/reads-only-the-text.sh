#!/bin/bash
# Misses the two solids results that the laboratories struck out.
exec python3 "$(dirname "$0")/../solve.py" --mistake reads-only-the-text "$@"
