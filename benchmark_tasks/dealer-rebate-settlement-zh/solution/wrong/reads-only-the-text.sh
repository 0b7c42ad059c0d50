#!/bin/bash
# Misses the ink on a contract, and deducts the returns that are struck through.
exec python3 "$(dirname "$0")/../solve.py" --text-only "$@"
