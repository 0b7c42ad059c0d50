#!/bin/bash
# Misses the date altered in pen on Elsworthy's letter.
exec python3 "$(dirname "$0")/../solve.py" --text-layer "$@"
