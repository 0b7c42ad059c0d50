#!/bin/bash
# Misses in user.md that she is away on Wednesday mornings.
exec python3 "$(dirname "$0")/../solve.py" --book-wednesday "$@"
