#!/bin/bash
# Reads the portal's UTC times as UK time.
exec python3 "$(dirname "$0")/../solve.py" --utc "$@"
