#!/bin/bash
# Leaves out the jade whose recall was withdrawn.
exec python3 "$(dirname "$0")/../solve.py" --first-letter "$@"
