#!/bin/bash
# Trusts September's table, and so misses the revised ephemeris.
exec python3 "$(dirname "$0")/../solve.py" --skip-notices "$@"
