#!/bin/bash
# Adds the two systems' exports together, with the orders that are in both.
exec python3 "$(dirname "$0")/../solve.py" --keep-copies "$@"
