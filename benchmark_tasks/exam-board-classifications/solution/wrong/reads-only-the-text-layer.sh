#!/bin/bash
# Misses the deadline altered in pen on the appeal outcomes.
exec python3 "$(dirname "$0")/../solve.py" --text-layer "$@"
