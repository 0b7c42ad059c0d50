#!/bin/bash
# Asks for each page once, and falls back on the crib sheet of 2023.
exec python3 "$(dirname "$0")/../solve.py" --no-retry "$@"
