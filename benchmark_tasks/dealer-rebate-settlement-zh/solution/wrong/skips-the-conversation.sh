#!/bin/bash
# Deducts no booth fees, and gives the deadline that was later moved.
exec python3 "$(dirname "$0")/../solve.py" --skip-chat "$@"
